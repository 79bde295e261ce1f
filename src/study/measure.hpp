#pragma once

#include <functional>

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/results/results.hpp"
#include "study/case_data.hpp"

namespace beliefbench {

/// Builds, evaluates and times the case that `row` describes, in this process, and fills in the rest of the row.
/// Errors become its status. `report` gets the row so far before evaluation starts, in case that never ends.
ResultRow measure(ResultRow row, CaseKernels kernels, const Construction& construction,
                  const std::function<void(const ResultRow&)>& report);

}  // namespace beliefbench
