#pragma once

#include <optional>
#include <string>
#include <vector>

#include "beliefbench/tracking/criteria.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

/// Adds --filter and --metric.
std::vector<Option> with_selection_options(std::vector<Option> options);
/// Adds those, --threshold and --alpha.
std::vector<Option> with_criteria_options(std::vector<Option> options);

tracking::Criteria read_criteria(const Invocation& invocation);

/// --last, a number of commits.
std::optional<std::size_t> read_last(const Invocation& invocation);
/// --args, split into words as a shell would, but without running a command.
std::vector<std::string> read_arguments(const Invocation& invocation);

}  // namespace beliefbench::cli
