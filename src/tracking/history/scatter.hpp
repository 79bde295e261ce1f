#pragma once

#include <span>
#include <vector>

#include "beliefbench/tracking/changes.hpp"

namespace beliefbench::tracking {

/// The noise in a series' logarithms, going by the differences between nearby points, which steps and creep hardly
/// touch. Its figures are unknown for under three points.
struct Scatter {
  double deviation = kUnknown;  ///< Of one point.
  double freedom = kUnknown;
  /// The mean of n points in a row varies by this over the root of n. Noise that lasts makes it the larger of the two.
  double long_run = kUnknown;
};

/// One series is too short to show how long noise lasts, so that is learnt from them all, and from what they share.
std::vector<Scatter> scatter_of_each(std::span<const NoisySeries> all);

}  // namespace beliefbench::tracking
