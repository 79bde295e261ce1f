#include "evaluation/wide/row_sums.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/wide/scaled.hpp"
#include "evaluation/wide/state_weights.hpp"
#include "numerics/matrix_product.hpp"

namespace beliefbench::evaluation {
namespace {

std::size_t rows_in_batch(std::size_t inputs, std::size_t units) {
  return std::clamp<std::size_t>((1U << 20U) / (1 + inputs + 2 * units), 1, 64);
}

}  // namespace

void for_row_sums(const Layer& layer, BitRows rows, Progress& progress,
                  const std::function<void(std::size_t, std::span<const long double>)>& take) {
  const std::size_t inputs = layer.inputs;
  std::vector<double> split(2 * layer.weights.size());
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    const double step = std::ldexp(1.0, std::ilogb(std::max(row_size(layer, unit), 1e-200)) - 51);
    for (std::size_t input = 0; input < inputs; ++input) {
      const double weight = layer.row(unit)[input];
      const double coarse = std::trunc(weight / step) * step;
      split[2 * unit * inputs + input] = coarse;
      split[(2 * unit + 1) * inputs + input] = weight - coarse;
    }
  }
  parallel_blocks(rows.size(), rows_in_batch(inputs, layer.units), [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    std::vector<double> bits(count * inputs);
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t input = 0; input < inputs; ++input)
        bits[row * inputs + input] = static_cast<double>(static_cast<int>(rows.bit(begin + row, input)));
    }
    std::vector<double> sums(count * 2 * layer.units);
    const auto length = static_cast<std::ptrdiff_t>(inputs);
    add_matrix_product({bits.data(), static_cast<std::ptrdiff_t>(count), length},
                       {split.data(), static_cast<std::ptrdiff_t>(2 * layer.units), length, true}, sums.data());
    std::vector<long double> logits(layer.units);
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t unit = 0; unit < layer.units; ++unit) {
        const double* parts = &sums[2 * (row * layer.units + unit)];
        logits[unit] = static_cast<long double>(parts[0]) + parts[1] + layer.biases[unit];
      }
      take(begin + row, logits);
    }
    progress.advance(row_sums_cost(inputs, layer.units, static_cast<double>(count)).seconds);
  });
}

double row_sums_error(const Layer& layer) {
  const double size = layer_size(layer) + 1;
  const double rest = static_cast<double>(layer.inputs) * kRounding;
  return 3 * wide_error(size) + 5 * rest * rest * size;
}

EvaluationCost row_sums_cost(std::size_t inputs, std::size_t units, double rows) {
  const auto in = static_cast<double>(inputs);
  const auto out = static_cast<double>(units);
  return {rows * (1e-9 * in + 2e-8 * out + 1.5e-10 * in * out),
          16 * in * out + 16 * static_cast<double>(rows_in_batch(inputs, units)) * (in + 2 * out) * thread_count()};
}

}  // namespace beliefbench::evaluation
