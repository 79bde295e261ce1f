#pragma once

#include <span>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"
#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// Where a timing has stood since its last step, without the spikes.
std::vector<double> values_since_step(const Timeline& timeline);

/// Judges the timings, whose old sides are those values of one machine's timelines. With `choose`, each case keeps the
/// clock that suits the machine's load.
void judge_against_levels(Comparison& comparison, std::span<const Timeline> timelines, bool choose);

}  // namespace beliefbench::tracking
