#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "evaluation/wide/progress.hpp"
#include "evaluation/wide/scores.hpp"

namespace beliefbench::evaluation {

/// One way to score rows.
struct Route {
  /// For messages, such as "the sum over 2^20 hidden states".
  std::string name;
  /// Its own work, and that of evaluate(), which checks the limits for itself.
  EvaluationCost own;
  EvaluationCost evaluating;
  /// Empty if the weights rule it out.
  std::function<std::optional<Scores>(BitRows, const EvaluationOptions&, Progress&)> run;
  /// evaluate() is forecast for sharp layers, and may take far longer. So a trial is given only this many seconds.
  double trial_seconds = kUnbounded;
  /// If it only repeats another route at a finer resolution.
  bool refines = false;

  EvaluationCost cost() const { return own + evaluating; }
};

/// All that the widths allow, the cheapest first. They refer to the network. If there is none, it throws TooLarge.
std::vector<Route> routes_for(const Network& network, std::size_t rows, Method method);

}  // namespace beliefbench::evaluation
