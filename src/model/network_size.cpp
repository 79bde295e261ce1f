#include "beliefbench/model/network_size.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench {
namespace {

constexpr WeightSummary kNoWeights{0, -std::numeric_limits<double>::infinity()};

void include(WeightSummary& summary, const WeightSummary& part) {
  summary.nonzero_parameters += part.nonzero_parameters;
  summary.log2_max_weight = std::max(summary.log2_max_weight, part.log2_max_weight);
}

WeightSummary summarise(std::span<const double> values, std::span<const std::int32_t> exponents = {}) {
  if (std::ranges::count_if(values, [](double value) { return std::isnan(value); }) > 0)
    throw InputError("a weight or a bias of the network is NaN");
  WeightSummary summary = kNoWeights;
  summary.nonzero_parameters = std::ranges::count_if(values, [](double value) { return value != 0; });
  if (exponents.empty()) {
    // Several running maxima, since one would wait on itself at every step.
    constexpr std::size_t kLanes = 8;
    double largest[kLanes] = {};
    for (std::size_t start = 0; start < values.size(); start += kLanes) {
      for (std::size_t lane = 0; lane < kLanes && start + lane < values.size(); ++lane) {
        largest[lane] = std::max(largest[lane], std::abs(values[start + lane]));
      }
    }
    summary.log2_max_weight = std::log2(std::ranges::max(largest));
    return summary;
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    summary.log2_max_weight = std::max(summary.log2_max_weight, std::log2(std::abs(values[index])) + exponents[index]);
  }
  return summary;
}

}  // namespace

NetworkSize size_of(const Network& network) {
  const auto width = [&](std::size_t level) { return static_cast<std::int64_t>(network.width(level)); };
  const std::size_t depth = network.depth();
  NetworkSize size{static_cast<std::int64_t>(depth), width(0), 0, 0};
  for (std::size_t level = 1; level <= depth; ++level) {
    size.max_width = std::max(size.max_width, width(level));
    size.parameters += (width(level - 1) + 1) * width(level);
    if (level < depth) size.hidden_units += width(level);
  }
  if (const Rbm* rbm = network.rbm()) {
    const auto hidden = static_cast<std::int64_t>(rbm->hidden());
    size.layers += 2;
    size.max_width = std::max(size.max_width, hidden);
    size.hidden_units += hidden + (depth > 0 ? width(0) : 0);
    size.parameters += (hidden + 1) * width(0) + hidden;
  } else if (network.k() > 0) {
    ++size.layers;
  }
  return size;
}

WeightSummary summarise_weights(const Network& network) {
  constexpr std::size_t kBatchParameters = 1 << 15;
  constexpr std::size_t kLayersPerTask = 4096;
  std::vector<WeightSummary> parts(block_count(network.depth(), kLayersPerTask), kNoWeights);
  parallel_blocks(network.depth(), kLayersPerTask, [&](std::size_t begin, std::size_t end) {
    WeightSummary& part = parts[begin / kLayersPerTask];
    LayerBuffer buffer;
    for (std::size_t first = begin; first < end; first += buffer.size()) {
      network.fill(first, std::min(end - first, layers_in_batch(network, first, kBatchParameters)), buffer);
      include(part, summarise(buffer.weights(), buffer.exponents()));
      include(part, summarise(buffer.biases()));
    }
  });
  WeightSummary summary = kNoWeights;
  for (const WeightSummary& part : parts) include(summary, part);
  if (const Rbm* rbm = network.rbm()) {
    for (const auto* values : {&rbm->weights, &rbm->hidden_biases, &rbm->visible_biases}) {
      include(summary, summarise(*values));
    }
  }
  return summary;
}

}  // namespace beliefbench
