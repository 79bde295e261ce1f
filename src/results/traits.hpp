#pragma once

#include <vector>

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Tables learn what a construction is like from the columns `searches` and `counting_bound`, since they may not have
/// its code.

void record_counting_bound(const Blueprint& blueprint, Outcome& outcome);

/// Fills both columns in rows that were written without them, by the rules that held for those rows.
void add_missing_traits(std::vector<ResultRow>& rows);

}  // namespace beliefbench
