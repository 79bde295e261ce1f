#pragma once

#include <cstddef>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "evaluation/wide/progress.hpp"
#include "evaluation/wide/scores.hpp"

namespace beliefbench::evaluation {

/// The layer of an RBM whose states are summed over. Given inputs, kVisible means the outputs alone.
enum class RbmSide { kHidden, kVisible };

/// The sum of the sizes of all weights and biases. The functions below need at most kLargestSize.
double rbm_size(const Rbm& rbm);

/// log Z times the probability of each row, with the hidden units summed out in closed form.
std::vector<BoundedLog> unnormalised_logs(const Rbm& rbm, BitRows rows, Progress& progress);

EvaluationCost rbm_partition_cost(const Rbm& rbm, RbmSide side);

/// log p(x | y), where y is the first k visible units. It has the partition function if k = 0.
Scores rbm_scores(const Rbm& given, std::size_t k, RbmSide side, BitRows rows, Progress& progress);
EvaluationCost rbm_scores_cost(const Rbm& rbm, std::size_t k, RbmSide side, double rows);

}  // namespace beliefbench::evaluation
