#pragma once

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// Takes findings that have both wall times and the CPU times that stand in for them, and keeps one kind in each case:
/// the CPU time if the machine kept cases waiting for a core, with a warning, and otherwise the wall times. Returns the
/// logarithm of the most that such waiting added to a wall time, or 0.
double choose_clock(Comparison& comparison);

}  // namespace beliefbench::tracking
