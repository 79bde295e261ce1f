#pragma once

#include <cstddef>
#include <optional>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/progress.hpp"
#include "evaluation/wide/tilted_sums.hpp"

namespace beliefbench::evaluation {

/// The log probability of each row's first columns v under a directed layer, given the logs of P(h) above it.
///
/// Errors in the prior carry over. Each term t = log P(h) + log p(v | h) is at most 0, and off by at most a + r |t|. By
/// the power mean inequality, the log L of a sum of N such terms is off by at most a + r (|L| + log N).
enum class LayerWay {
  /// p(v | h) = e^(b . v + h . W'v) / F(h), by tilted_sums(). Its errors grow with the size of the weights.
  kTables,
  /// Each logit is summed exactly, and log p(v | h) term by term. Nothing cancels, so errors grow only with the result.
  kTerms,
};

/// Empty if the weights are too large for kTables.
std::optional<Logs> layer_logs(LayerWay way, const Layer& layer, const Logs& prior, BitRows rows, Progress& progress);
EvaluationCost layer_logs_cost(LayerWay way, std::size_t inputs, std::size_t units, double rows);

/// The same given one state above, which is a row of `above`. By kTerms.
Logs logs_given(const Layer& layer, BitRows above, std::size_t state, BitRows rows, Progress& progress);
EvaluationCost logs_given_cost(std::size_t inputs, std::size_t units, double rows);

/// A unit's logit at a row of `above`, within 2 roundings of the larger of itself and 1, or clipped to +-1e400.
long double logit_at_row(const Layer& layer, std::size_t unit, BitRows above, std::size_t state);

/// log p(x | y) through one hidden layer. P(h | y) is a product, so its logits join the tilts, and is never listed.
/// Empty if the weights are too large for kTables.
std::optional<Logs> two_layer_logs(const Layer& first, const Layer& second, BitRows rows, Progress& progress);

}  // namespace beliefbench::evaluation
