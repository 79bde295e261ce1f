#pragma once

#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Fills what earlier releases did not store, and what a table that a user made may lack: what the blueprint says, and
/// `case_id`, with rows that asked for the same as its repetitions. Their `minimal` is today's `minimal-fixed`.
void migrate(std::vector<ResultRow>& rows);

}  // namespace beliefbench
