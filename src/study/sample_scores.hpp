#pragma once

#include <span>
#include <string>
#include <vector>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/samples/samples.hpp"

namespace beliefbench {

/// Figures from samples alone. `logs` has a log-likelihood for each of their distinct rows.

double mean_over(const Samples& samples, std::span<const double> logs);

/// In the order of the source's rows, with NaN for one that was dropped. Needs Samples::row_patterns.
std::vector<double> in_row_order(const Samples& samples, std::span<const double> logs);

/// From the samples' own distribution, for k = 0. It has no mass elsewhere, so the total variation is its excess over
/// the network's on the samples. The worst entry may lie elsewhere, and is NaN.
Distance distance_on(const Samples& samples, std::span<const double> logs);
/// A bound on the error of that total variation.
double distance_bound(double log_error_bound);

/// The same for samples in any order.
std::string samples_hash(const Samples& samples);
/// That of their kernel, where it is small enough for another case to have listed it.
std::string target_hash_of(const Samples& samples);

}  // namespace beliefbench
