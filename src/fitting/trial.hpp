#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "fitting/loss.hpp"

namespace beliefbench::fitting {

/// Weights that a trial passed through.
struct Candidate {
  std::vector<double> parameters;
  Figures figures = {};
  /// Lower is better: the validation loss if there is one, otherwise what was minimised.
  double score = std::numeric_limits<double>::infinity();
  bool meets_tolerance = false;
  int iteration = 0;
};

struct TrialSettings {
  double weight_decay = 0;
  /// See weight_mask().
  std::span<const double> decayed;
  int iterations = 0;
  double tolerance = 0;
  /// A descent has stalled if 100 steps take less than this share off the loss.
  double stall_share = 0;
  /// Whether the first steps are taken under a little more decay, which helps a random start.
  bool warms_up = false;
  /// Called at each step with its number and the best candidate so far. It may end the trial by throwing.
  std::function<void(int, const Candidate&)> on_step;
};

/// Descends from the parameters of `best`, and keeps the best candidate there, so that it survives an exception. Ends
/// at the limit on iterations, within the tolerance, or when the loss or the validation loss has stopped falling.
/// Returns true in the first case.
bool run_trial(Loss& loss, const TrialSettings& settings, Candidate& best);

}  // namespace beliefbench::fitting
