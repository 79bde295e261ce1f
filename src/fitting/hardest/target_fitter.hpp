#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "beliefbench/fitting/fit.hpp"

namespace beliefbench::fitting {

/// A fit's starts take turns at this many kinds, and some optima are reached from only a few of those.
inline constexpr int kStartKinds = 8;

/// A fitted network, as the evaluator measured it against its target.
struct MeasuredFit {
  StoredNetwork network;
  Kernel kernel;
  double kl = 0;
  double tv = 0;
  /// Whether it is not proven to be within the tolerance.
  bool misses = true;

  /// Lower is the better fit.
  auto rank() const { return std::tuple(misses, kl); }
};

/// A target with its best fits so far, whose KLs bound its least KL from above.
struct FittedTarget {
  Kernel target;
  /// A few local optima with distinct kernels, the best first.
  std::vector<MeasuredFit> optima = {};

  const MeasuredFit& best() const { return optima.front(); }
  void add(MeasuredFit fit);
};

/// Fits one architecture to one target after another. It throws Cancelled if the options' `stop_requested` ends a fit.
struct TargetFitter {
  std::string architecture;
  FitOptions options;

  MeasuredFit from_random(const Kernel& target, int restarts, std::uint64_t seed,
                          FitObjective objective = FitObjective::kKl) const;
  /// Fits the fourth root of the masses from random starts, and goes on to their square root and then to the target.
  MeasuredFit from_flattened(const Kernel& target, int restarts, std::uint64_t seed) const;
  MeasuredFit from(const Network& start, const Kernel& target) const;
};

}  // namespace beliefbench::fitting
