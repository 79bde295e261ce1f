#include "beliefbench/theory/lower_bounds.hpp"

#include <cmath>

namespace beliefbench {

Count target_dimension(int k, int n) {
  return Count::power_of_two(k) * (Count::power_of_two(n) - 1);
}

double least_total_bits(int k, int n, double tolerance) {
  return tolerance >= 0.25 ? 0 : -target_dimension(k, n).to_double() * std::log2(4 * tolerance);
}

Count least_hidden_units_fixed(int k, int n) {
  return target_dimension(k, n) / (Count(k) + 1);
}

Count least_hidden_units_trainable(int k, int n) {
  return divide_up(target_dimension(k, n) - n, Count(n) + k + 1);
}

Count least_hidden_units_rbm(int k, int n) {
  const Count visible = Count(k) + n;
  return divide_up(target_dimension(k, n) - visible, visible + 1);
}

Count least_layers(int k, int n, const Count& width) {
  // Each layer has at most `width` biases, and width^2 weights lie between neighbours.
  return divide_up(target_dimension(k, n) + width * width, width * (width + 1));
}

Count least_narrow_layers(int k, int n) {
  return least_layers(k, n, Count(k) + n);
}

Count least_size(CountingBound bound, int k, int n, const Count& width) {
  if (bound == CountingBound::kHiddenUnitsFixed) return least_hidden_units_fixed(k, n);
  if (bound == CountingBound::kHiddenUnitsTrainable) return least_hidden_units_trainable(k, n);
  if (bound == CountingBound::kHiddenUnitsRbm) return least_hidden_units_rbm(k, n);
  return width > 0 ? least_layers(k, n, width) : 0;
}

}  // namespace beliefbench
