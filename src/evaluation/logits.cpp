#include "evaluation/logits.hpp"

#include <algorithm>

#include "beliefbench/numerics/parallel.hpp"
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

double exp_of_long(long double x) {
  const auto rounded = static_cast<double>(std::max(x, -1000.0L));
  return std::exp(rounded) * (1 + static_cast<double>(std::max(x, -1000.0L) - rounded));
}

long double weight_of_state(std::span<const double> weights, State state) {
  long double sum = 0;
  for (; state != 0; state &= state - 1) sum += weights[std::countr_zero(state)];
  return sum;
}

void fill_sums(std::span<const double> weights, long double first, std::span<long double> sums) {
  // Each sum is one weight more than an earlier one.
  sums[0] = first;
  for (std::size_t s = 1; s < sums.size(); ++s) sums[s] = sums[s & (s - 1)] + weights[std::countr_zero(s)];
}

double largest_row(const Layer& layer) {
  if (std::any_of(layer.exponents.begin(), layer.exponents.end(), [](std::int32_t each) { return each != 0; })) {
    return std::numeric_limits<double>::infinity();
  }
  const auto largest_of = [&](std::size_t begin, std::size_t end) {
    double largest = 0;
    for (std::size_t unit = begin; unit < end; ++unit) largest = std::max(largest, row_size(layer, unit));
    return largest;
  };
  constexpr std::size_t kUnitsPerTask = 1 << 13;
  if (layer.units <= kUnitsPerTask) return largest_of(0, layer.units);
  std::vector<double> parts(block_count(layer.units, kUnitsPerTask));
  parallel_blocks(layer.units, kUnitsPerTask,
                  [&](std::size_t begin, std::size_t end) { parts[begin / kUnitsPerTask] = largest_of(begin, end); });
  return std::ranges::max(parts);
}

}  // namespace beliefbench::evaluation
