#pragma once

#include <vector>

#include "beliefbench/tracking/finding.hpp"

namespace beliefbench::tracking {

/// The noise of one timed figure in two files, going by all their cases. Sizes are logarithms of factors.
///
/// It has two parts. Scatter is independent from sample to sample, and tests allow for it. A swing is the machine
/// running at another speed for a while: it can cover all repetitions of a case, so no test of that case sees it.
class FileNoise {
 public:
  /// Their `log_ratio`s are known. There is at least one.
  FileNoise(const std::vector<Finding>& cases, double alpha);

  /// The one-sided p-value, against the scatter, of a rise if `sign` is 1 and of a fall if it is -1.
  double p_value(const Finding& finding, double sign) const;
  /// The least change that the swings which the files show cannot be blamed for; 0 if they are steady.
  double bar() const { return bar_; }
  /// 1 or -1 if most cases rose or fell by about as much, and by more than a machine drifts; otherwise 0.
  double common_move() const { return common_move_; }

 private:
  double scatter_ = 0;              ///< The standard deviation of a case's change.
  std::vector<double> sizes_ = {};  ///< Of the changes, from the largest. Empty if the cases are too few to go by.
  double bar_ = 0;
  double common_move_ = 0;
};

}  // namespace beliefbench::tracking
