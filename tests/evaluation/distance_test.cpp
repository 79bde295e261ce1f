#include "beliefbench/evaluation/distance.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("distances are the worst and the mean over rows") {
  const Distance result = distance(Kernel(1, 1, {0.5, 0.5, 1, 0}), Kernel(1, 1, {0.25, 0.75, 0.9, 0.1}));
  CHECK(result.tv == Approx(0.25));
  CHECK(result.tv_mean == Approx(0.175));
  CHECK(result.max_abs == Approx(0.25));
  CHECK(result.kl == Approx((0.5 * std::log(2.0) + 0.5 * std::log(2.0 / 3) - std::log(0.9)) / 2));
  CHECK(result.least_supported == 0.25);
}

TEST_CASE("KL neither cancels to noise nor becomes NaN") {
  const Kernel half(0, 1, {0.5, 0.5});
  CHECK(distance(half, Kernel(0, 1, {0.5 + 0x1p-40, 0.5 - 0x1p-40})).kl / 0x1p-79 == Approx(1));
  CHECK(distance(half, half).kl == 0);
  CHECK(std::isinf(distance(half, Kernel(0, 1, {1, 0})).kl));
  CHECK(distance(Kernel(0, 1, {1, 5e-324}), half).kl == Approx(std::log(2.0)));
  CHECK_THROWS_WITH(distance(half, Kernel(0, 2)), HasText("the network has k = 0 and n = 2"));
}

}  // namespace beliefbench
