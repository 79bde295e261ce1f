#pragma once

#include <span>

#include "fitting/split_logits.hpp"

namespace beliefbench::fitting {

/// Every span here has a multiple of 2^kLeastRbmLaneBits entries.
inline constexpr int kLeastRbmLaneBits = 4;

/// Multiplies each lane by the sum of a hidden unit's two odds.
void multiply_by_odds_sum(const ScaledOdds& odds, std::span<double> products);

/// Adds `offset` and the logarithm of each product to `logs`, and sets the products back to 1.
void move_into_logs(std::span<double> products, double offset, double* logs);

/// Replaces each value by exp(value - shift), which must not be above 1, and returns their sum.
double exponentiate(std::span<double> values, double shift);

/// Adds each lane's flow, times the probability that the hidden unit is on there, to `slopes`. Returns the sum.
double add_hidden_slopes(const ScaledOdds& odds, std::span<const double> flows, double* slopes);

}  // namespace beliefbench::fitting
