#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "beliefbench/fitting/fit.hpp"
#include "fitting/loss.hpp"
#include "fitting/shape.hpp"

namespace beliefbench::fitting {

struct StartKind {
  /// Times the plan's spread.
  double weight_scale = 1;
  double bias_scale = 1;
  /// Left alone, some weights grow into the thousands early on, where their units saturate and no gradient brings them
  /// back. A little decay at first prevents that, but also erases units that matter little.
  double warm_up_decay = 1e-4;
  /// Whether it is drawn, and descends, in the coordinates of Centring.
  bool centred = false;
};

/// What a fit will try, with every default filled in.
struct SearchPlan {
  Shape shape;
  std::function<std::unique_ptr<Loss>(const Checkpoint&, double softness)> make_loss;
  /// Whether the loss gives a validation likelihood.
  bool validates = false;
  /// The most trials to run side by side. With one, the threads are left to its loss.
  int side_by_side = 1;
  /// Each start is these weights plus normal noise of this spread, except that restart 0 has none if they were given.
  std::vector<double> centre;
  double spread = 1;
  bool centre_was_given = false;
  /// The starts take turns at these.
  std::vector<StartKind> kinds = {StartKind()};
  int restarts = 0;
  int iterations = 0;
  /// See TrialSettings.
  double stall_share = 0;
  std::vector<double> weight_decays;
};

/// The memory that one trial takes beside its loss.
double descent_bytes(const Shape& shape);

/// Tries restart 0 under every weight decay and the other restarts under the one that won, and returns the best.
FitResult search(const SearchPlan& plan, const FitOptions& options);

}  // namespace beliefbench::fitting
