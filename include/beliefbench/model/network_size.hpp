#pragma once

#include <cstdint>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// The counts that follow from a network's shape. A count that is unknown, or does not fit, is -1.
struct NetworkSize {
  std::int64_t layers = -1;        ///< Every layer of units: the input if k > 0, both layers of an RBM, the output.
  std::int64_t max_width = -1;     ///< Over the same layers.
  std::int64_t hidden_units = -1;  ///< All but inputs and outputs.
  std::int64_t parameters = -1;    ///< Every weight and bias.

  bool operator==(const NetworkSize&) const = default;
};

NetworkSize size_of(const Network& network);

/// The figures that take one pass over every weight and bias.
struct WeightSummary {
  std::int64_t nonzero_parameters = 0;
  double log2_max_weight = 0;  ///< Minus infinity if all are zero.
};

/// Throws InputError if a weight or a bias is NaN.
WeightSummary summarise_weights(const Network& network);

/// Which of a universal network's sizes is bounded from below by counting its parameters.
enum class CountingBound {
  kLayers,                ///< At the network's own width.
  kHiddenUnitsFixed,      ///< Of one hidden layer under fixed output weights.
  kHiddenUnitsTrainable,  ///< Of one hidden layer, with all weights free.
  kHiddenUnitsRbm,
};

}  // namespace beliefbench
