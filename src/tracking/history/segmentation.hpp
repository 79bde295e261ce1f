#pragma once

#include "beliefbench/tracking/changes.hpp"

namespace beliefbench::tracking {

/// A trend with its noise and fit, but no changes yet. The logarithms are split into flat and sloping pieces by
/// penalised least squares, solved exactly in quadratic time (Jackson and others, "An algorithm for optimal
/// partitioning of data on an interval"). A cut must gain as much as a t test at `level`, corrected for the places
/// where it could be, would ask.
Trend segment(std::span<const double> values, double level);

}  // namespace beliefbench::tracking
