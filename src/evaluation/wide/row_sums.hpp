#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/progress.hpp"

namespace beliefbench::evaluation {

/// Calls take(row, logits), on all threads, with the logits of a layer without exponents at each row's first columns.
///
/// A weight is split into a multiple of a power of two, so coarse that all sums of those are exact in doubles, and a
/// rest of under 4 roundings of its unit's row_size(). Both are summed by one matrix product.
void for_row_sums(const Layer& layer, BitRows rows, Progress& progress,
                  const std::function<void(std::size_t, std::span<const long double>)>& take);

/// A bound on the sum of the errors of one row's logits.
double row_sums_error(const Layer& layer);

EvaluationCost row_sums_cost(std::size_t inputs, std::size_t units, double rows);

}  // namespace beliefbench::evaluation
