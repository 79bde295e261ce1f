#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// With fewer samples a side, no figure is called the same.
inline constexpr std::size_t kFewestForAnInterval = 3;

/// The test for samples that are too few to rank, or whose ranks an outlier spoils. A few samples say little about
/// their own noise, so the change must stand out both from what they show and from a noise that is assumed: some in
/// each sample, and some between two files that no repetition averages out. If other cases show that
/// a change has a smaller standard deviation, `known` gives it.
double size_p(const Finding& finding, double sign, double known = std::numeric_limits<double>::infinity());

/// Judges, and returns, the timings that both sides have and that measure the same thing. `test` gives the one-sided
/// p-value of a rise if `sign` is 1, and of a fall if it is -1. The tests for a slowdown are corrected as one family,
/// and those for a speed-up as another.
std::vector<Finding*> judge_timings(Comparison& comparison, const std::function<LogRatio(const Finding&)>& ratio,
                                    const std::function<double(const Finding&, double sign)>& test);

}  // namespace beliefbench::tracking
