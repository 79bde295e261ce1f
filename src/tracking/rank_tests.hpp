#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace beliefbench::tracking {

/// One-sided p-values. They are exact, ties included, except for large samples, which use the normal limit.

/// Wilcoxon's rank-sum (Mann-Whitney) test that `larger` tends to be above `smaller`.
double rank_sum_p(std::span<const double> larger, std::span<const double> smaller);
/// Wilcoxon's signed-rank test that the differences tend to be above zero.
double signed_rank_p(std::span<const double> differences);

/// The fewest repetitions a side with which the rank-sum test can reach `level`.
std::size_t repetitions_to_reach(double level);

/// Holm's correction: each result may be held against the level that is wanted for the whole family.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

}  // namespace beliefbench::tracking
