#pragma once

#include <optional>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "evaluation/wide/layer_logs.hpp"
#include "evaluation/wide/progress.hpp"
#include "evaluation/wide/scores.hpp"

namespace beliefbench::evaluation {

/// Where P(h) of the last hidden layer comes from.
enum class Prior {
  /// From evaluate(), which is fast on sharp layers but has absolute errors e(h), adding up to at most a. They move
  /// p(v) by at most a times the largest p(v | h). As a share of the computed p(v), that is at most each of
  /// a / min P(h), a / p(v), and a (the sum over h of p(v | h)) / p(v). The last is a second sum, made only if needed.
  kEvaluated,
  /// From layer_logs() on all states of each layer in turn. Nothing is dropped, and nothing underflows.
  kLogs,
  /// For one hidden layer under the inputs, by two_layer_logs().
  kProduct,
};

/// For a network with directed layers, without the partition function. Empty if the weights are too large for `way`.
std::optional<Scores> directed_scores(const Network& network, Prior prior, LayerWay way, BitRows rows,
                                      const EvaluationOptions& options, Progress& progress);

/// Empty if the widths rule it out. What evaluate() does is left out.
std::optional<EvaluationCost> directed_cost(const Network& network, Prior prior, LayerWay way, double rows);

/// How many times P(h) is needed, at most.
double prior_count(const Network& network, double rows);

}  // namespace beliefbench::evaluation
