#pragma once

#include <cstddef>

#include "beliefbench/tracking/finding.hpp"

namespace beliefbench::tracking {

/// Decides, after each round of paired samples, whether a figure's verdict is clear.
///
/// Testing after every round would raise the false-alarm rate, so the signed-rank test is made only at planned
/// numbers of pairs, and look j = 1, 2, ... may spend 1 / (j (j + 1)) of the figure's share of alpha. These sum to 1,
/// so the rate holds however long sampling goes on. Stopping at `same` can only lower it, and is allowed at any round.
class StoppingRule {
 public:
  StoppingRule(double alpha, std::size_t figures);

  /// Updates the ratio, p-value and verdict from the samples, which are paired by position. Their number is even.
  void judge(Finding& finding) const;
  /// Notes how many pairs a figure that is still open would need.
  void give_up(Finding& finding) const;

 private:
  /// The factor that corrects a p-value at this many pairs; 0 if no look is planned there.
  double correction(std::size_t pairs) const;

  double alpha_;
  double figures_;
  std::size_t first_look_;
};

}  // namespace beliefbench::tracking
