#pragma once

#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Fills what the first release did not store, and what a table that a user made may lack: `searches` and
/// `counting_bound`, by the rules that held then, and `case_id`, with rows that asked for the same as its repetitions.
void migrate(std::vector<ResultRow>& rows);

}  // namespace beliefbench
