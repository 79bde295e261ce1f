#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "evaluation/wide/scores.hpp"

namespace beliefbench::evaluation {

/// One layer's distribution from evaluate(). Each entry is q (1 + t) + e, with |t| <= relative, and the |e| adding up
/// to at most `absolute`.
struct ListedLayer {
  Kernel mass;
  double relative = 0;
  double absolute = 0;
  std::string method;
};

/// The layer at `level`: under the RBM, or else given the row `input` of `inputs`.
ListedLayer list_layer(const Network& network, std::size_t level, BitRows inputs, std::size_t input,
                       const EvaluationOptions& options);
EvaluationCost list_layer_cost(const Network& network, std::size_t level);

/// Looks each row up in the whole kernel. For a lone RBM, it has the partition function.
Scores kernel_scores(const Network& network, BitRows rows, const EvaluationOptions& options);

}  // namespace beliefbench::evaluation
