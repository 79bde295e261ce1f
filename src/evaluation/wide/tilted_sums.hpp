#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/progress.hpp"

namespace beliefbench::evaluation {

/// Logs, each off by at most absolute + relative * |its true value|.
struct Logs {
  std::vector<long double> values;
  double absolute = 0;
  double relative = 0;
};

/// For each of `count` tilts u, of m entries each, the log of the sum over h of P(h) F(h)^power e^(u . h). F is that of
/// StateWeights. `prior` has log P, or is empty for P = 1; each of its logs gets a relative error of kPriorError.
///
/// The tilts' mean joins the weights. What is left splits over the low and the high bits of h, so the sums over the low
/// bits are one matrix product for all tilts. Each row of both factors is scaled to a top of 2^490, and entries 2^990
/// under that become 0. So nothing overflows or underflows, and a sum loses under 2^18. A sum of at least 2^82 is
/// therefore good. Any other is under 2^83: it is left out if that is negligible beside the total, and else done again
/// with an exponent for each term.
Logs tilted_sums(const Layer& layer, int power, std::span<const long double> prior, std::vector<long double> tilts,
                 std::size_t count, Progress& progress);
inline constexpr double kPriorError = 16 * 0x1p-53;

EvaluationCost tilted_sums_cost(std::size_t inputs, std::size_t units, double count);

}  // namespace beliefbench::evaluation
