#include <algorithm>
#include <cmath>

#include "beliefbench/evaluation/evaluate.hpp"
#include "evaluation/dense.hpp"
#include "evaluation/reference.hpp"

namespace beliefbench {

EvaluationCost expected_evaluation_cost(int k, int n, const NetworkSize& size, Method method, double sharpness,
                                        double resolution) {
  constexpr double kBluntButterfly = 3;
  constexpr double kUnknown = std::numeric_limits<double>::infinity();
  if (size.parameters < 0 || size.layers < 0 || size.max_width < 0 || n > kMaxKernelBits - k)
    return {kUnknown, kUnknown};
  const auto parameters = static_cast<double>(size.parameters);
  const auto layers = static_cast<double>(size.layers);
  const double inputs = std::exp2(k);
  const double entries = std::exp2(k + n);
  const auto width = static_cast<std::size_t>(size.max_width);
  const double states = std::exp2(static_cast<double>(std::min<std::size_t>(width, 200)));

  // A shallow network or a lone RBM is held whole. Its size does not tell which it is, so it is left to evaluate() to
  // refuse a method that would list the hidden states.
  if (size.layers <= (k > 0 ? 3 : 2)) {
    return {1e-4 + 4e-8 * parameters + 1e-6 * entries + 2e-9 * inputs * k * static_cast<double>(width),
            12 * parameters + 64 * static_cast<double>(width) + 24 * entries};
  }
  const double listed_bytes = 8 * states + 8 * entries;
  switch (method) {
    case Method::kReference:
      return {layers * evaluation::reference_seconds(width, width), 6 * listed_bytes};
    case Method::kDense:
      return {layers * evaluation::dense_seconds(states, width), 3 * listed_bytes};
    case Method::kButterfly:
      return {layers * (1e-5 + 1e-10 * states * static_cast<double>(width)), listed_bytes};
    default:
      break;
  }
  const double bits = k + n;
  const auto units = static_cast<double>(width);
  if (width > std::size_t{1} + k + n) {
    // A network of many layers a bit lists its states at their full width, and one of few only where they are narrow.
    const double bytes_a_state = 48 + (layers > 3 * bits + 2 ? units / 4 : 0);
    return {1e-4 + 4.5e-7 * entries + 3e-8 * parameters, (8 + bytes_a_state) * entries};
  }
  const double butterflies = layers * (1e-5 + 1e-10 * states * units);
  // One output under many inputs is run from the output upwards, through every layer.
  if (n == 1 && width == static_cast<std::size_t>(k)) return {butterflies, 4 * listed_bytes};
  // The lazy method folds until the square of the faults between folds, over all folds, is within the resolution.
  const double faults = static_cast<double>(size.hidden_units) * std::exp(-sharpness);
  const double folds = faults * faults / resolution;
  const double lazily = 2e-9 * parameters + 1e-7 * entries + folds * 2e-9 * states * units;
  return {1e-4 + (folds < 1 ? lazily : std::min(lazily, butterflies * kBluntButterfly)),
          listed_bytes + (17.0 + 8 * std::min(k, 2)) * entries};
}

EvaluationCost expected_evaluation_cost(int k, int n, const NetworkSize& size, Method method) {
  return expected_evaluation_cost(k, n, size, method, std::numeric_limits<double>::infinity(), 1);
}

}  // namespace beliefbench
