#pragma once

#include <vector>

#include "beliefbench/fitting/fit.hpp"
#include "fitting/shape.hpp"

namespace beliefbench::fitting {

/// What a fit will try, with every default filled in.
struct SearchPlan {
  Shape shape;
  /// The weights of restart 0, or nothing if all starts are random.
  std::vector<double> start;
  int restarts = 0;
  int iterations = 0;
  std::vector<double> weight_decays;
};

/// The memory that one trial takes.
double trial_bytes(const Shape& shape);

/// Tries restart 0 under every weight decay and the other restarts under the one that won, and returns the best.
FitResult search(const SearchPlan& plan, const Kernel& target, const FitOptions& options);

}  // namespace beliefbench::fitting
