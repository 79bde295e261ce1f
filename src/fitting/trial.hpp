#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "beliefbench/fitting/fit.hpp"
#include "fitting/centring.hpp"
#include "fitting/loss.hpp"

namespace beliefbench::fitting {

/// Weights that a trial passed through.
struct Candidate {
  /// In the coordinates of the search.
  std::vector<double> point;
  Figures figures = {};
  /// Lower is better: the validation loss if there is one, otherwise what was minimised.
  double score = std::numeric_limits<double>::infinity();
  bool meets_tolerance = false;
  int iteration = 0;
};

struct TrialSettings {
  /// For the objective, and for what is good enough.
  const FitOptions& options;
  /// See Objective for the softness.
  std::function<std::unique_ptr<Loss>(double softness)> make_loss;
  const Centring& centring;
  double weight_decay = 0;
  /// See weight_mask().
  std::span<const double> decayed;
  int iterations = 0;
  /// A descent has stalled if 100 steps take less than this share off the loss.
  double stall_share = 0;
  /// The first steps lower the KL under this decay and then a tenth of it, where that is more than `weight_decay`.
  double warm_up_decay = 0;
  /// Called at each step with its number and the best candidate so far. It may end the trial by throwing.
  std::function<void(int, const Candidate&)> on_step;
};

/// Descends from the point of `best`, and keeps the best candidate there, so that it survives an exception. Ends
/// at the limit on iterations, within the tolerance, or when the loss or the validation loss has stopped falling.
/// Returns true in the first case.
bool run_trial(const TrialSettings& settings, Candidate& best);

}  // namespace beliefbench::fitting
