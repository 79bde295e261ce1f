#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"
#include "beliefbench/tracking/finding.hpp"

namespace beliefbench::tracking {

/// With fewer samples a side, no figure is called the same.
inline constexpr std::size_t kFewestForAnInterval = 3;

/// The test for samples that are too few to rank, or whose ranks an outlier spoils. A few samples say little about
/// their own noise, so the change must stand out both from what they show and from a noise that is assumed: some in
/// each sample, and some between two files that no repetition averages out.
double size_p(const Finding& finding, double sign);

/// The timings that both sides have, and that measure the same thing.
std::vector<Finding*> testable_findings(Comparison& comparison);

/// The one-sided p-value of a rise if `sign` is 1, and of a fall if it is -1.
using ChangeTest = std::function<double(const Finding& finding, double sign)>;

/// Corrects the tests for a slowdown as one family, and those for a speed-up as another.
void set_p_values(const std::vector<Finding*>& findings, const ChangeTest& test);

}  // namespace beliefbench::tracking
