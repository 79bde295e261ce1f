#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/results/results.hpp"
#include "study/case_data.hpp"
#include "study/route.hpp"

namespace beliefbench {

/// How far to go. To time a short case takes several passes.
enum class Goal { kBuild, kEvaluate, kTime };

struct Measured {
  std::unique_ptr<Network> network;  ///< With the case's noise and precision.
  Evaluation evaluation;             ///< Empty on the route of samples.
  /// For each row of the test, if it has Samples::row_patterns.
  std::vector<double> test_rows = {};
  double validation_log_likelihood = std::numeric_limits<double>::quiet_NaN();
};

struct Watchers {
  /// Called once the case has the network's size, in case evaluation never ends.
  std::function<void()> on_built = {};
  /// See LikelihoodOptions::progress.
  std::function<void(double)> on_progress = {};
};

/// From here on, the bound on a logarithm's error is worth a mark.
inline constexpr double kNotableLogError = 1e-3;

/// The one way from settings to figures, for studies and single networks: builds, evaluates and scores, in this
/// process. A case may have no target, if the builder needs none. `found` keeps what it has got if this throws.
Measured measure(const Case& asked, Outcome& found, CaseInputs inputs, const AnyBuilder& builder, Goal goal,
                 const Watchers& watchers = {});

}  // namespace beliefbench
