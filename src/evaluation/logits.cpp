#include "evaluation/logits.hpp"

#include <algorithm>

#include "numerics/exact_sum.hpp"

namespace beliefbench::evaluation {

long double exact_logit(const Layer& layer, std::size_t unit, State above) {
  thread_local ExactSum sum;
  sum.add(layer.biases[unit]);
  for (; above != 0; above &= above - 1) {
    const auto input = static_cast<std::size_t>(std::countr_zero(above));
    sum.add(layer.row(unit)[input], layer.exponent(unit, input));
  }
  return sum.take();
}

double largest_row(const Layer& layer) {
  if (std::any_of(layer.exponents.begin(), layer.exponents.end(), [](std::int32_t each) { return each != 0; })) {
    return std::numeric_limits<double>::infinity();
  }
  double largest = 0;
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    double row = std::abs(layer.biases[unit]);
    for (const double weight : layer.row(unit)) row += std::abs(weight);
    largest = std::max(largest, row);
  }
  return largest;
}

}  // namespace beliefbench::evaluation
