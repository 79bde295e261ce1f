#pragma once

#include "beliefbench/tracking/comparison.hpp"
#include "tracking/history/recent_level.hpp"

namespace beliefbench::tracking {

/// Gives each timing of a comparison its ratio to its level, its p-value and its verdict.
void judge_against_levels(Comparison& comparison, const RecentLevels& levels);

}  // namespace beliefbench::tracking
