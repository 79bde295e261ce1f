#pragma once

#include <span>

#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/state_weights.hpp"

namespace beliefbench::fitting {

/// Adds the gradient of the sum over h of masses[h] log F(h) by the layer's weights and then its biases, on all
/// threads. `weights` is of that layer. The masses add up to 1, and zeros fill them up to a block of its tables.
void add_layer_slopes(const Layer& layer, const evaluation::StateWeights& weights, std::span<const double> masses,
                      std::span<double> gradient);

}  // namespace beliefbench::fitting
