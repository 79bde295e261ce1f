#pragma once

#include <string>

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking::counting {

/// Whether the criteria name a figure that only counting gives.
bool asks_for_counts(const Criteria& criteria);

Comparison compare_by_counting(const std::string& old_program, const std::string& new_program, Criteria criteria,
                               const ProgramOptions& options);

}  // namespace beliefbench::tracking::counting
