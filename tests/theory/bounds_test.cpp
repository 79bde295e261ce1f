#include <cmath>

#include "beliefbench/theory/lower_bounds.hpp"
#include "support/catch.hpp"
#include "theory/quoted_bounds.hpp"

using namespace beliefbench;

TEST_CASE("the lower bounds are those of Proposition 5") {
  CHECK(target_dimension(2, 3) == 28);
  CHECK(least_hidden_units_fixed(2, 3) == 9);
  CHECK(least_hidden_units_trainable(2, 3) == 5);
  CHECK(least_hidden_units_trainable(3, 2) == 4);
  CHECK(target_dimension(64, 64).to_string() == "340282366920938463444927863358058659840");
}

TEST_CASE("the counting bounds are the least sizes with enough parameters") {
  for (int k = 0; k <= 5; ++k) {
    for (int n = 2; n <= 9; ++n) {
      CAPTURE(k, n);
      const std::int64_t dimension = target_dimension(k, n).narrow();
      const std::int64_t width = k + n;
      std::int64_t layers = 1;
      while (layers * width + (layers - 1) * width * width < dimension) ++layers;
      CHECK(least_narrow_layers(k, n) == layers);
      std::int64_t hidden = 0;
      while (hidden * width + hidden + width < dimension) ++hidden;
      CHECK(least_hidden_units_rbm(k, n) == hidden);
    }
  }
}

TEST_CASE("the quoted figures agree with their formulas in floating point") {
  for (int k = 3; k <= 40; ++k) {
    CAPTURE(k);
    const double inputs = std::ldexp(1.0, k);
    CHECK(quoted_threshold_least(k).to_double() == std::ceil(std::sqrt(std::pow(k, 4) / 4 + inputs) - k * k / 2.0));
    CHECK(quoted_threshold_enough(k, 2).to_double() == 2 * std::floor(3 * inputs / (k + 2)));
    CHECK(quoted_conditional_rbm(k, 3).to_double() == inputs / 2 * 7);
    CHECK(quoted_conditional_rbm_large_k(k, 3).to_double() == std::ceil(inputs / 4 * (7 + 1.0 / 30)));
  }
}
