#pragma once

#include <vector>

#include "cli/command.hpp"
#include "tracking/criteria.hpp"

namespace beliefbench::cli {

/// Adds --filter and --metric.
std::vector<Option> with_selection_options(std::vector<Option> options);
/// Adds those, --threshold and --alpha.
std::vector<Option> with_criteria_options(std::vector<Option> options);

tracking::Criteria read_criteria(const Invocation& invocation);

}  // namespace beliefbench::cli
