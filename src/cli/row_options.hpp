#pragma once

#include <string>
#include <vector>

#include "beliefbench/reporting/results_table.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

/// The results file, the command's `own` options, and the flags that choose rows.
std::vector<Option> with_row_options(const std::vector<Option>& own);

RowFilters row_filters(const Invocation& invocation);

/// The names given to --columns, or none.
std::vector<std::string> chosen_columns(const Invocation& invocation);

}  // namespace beliefbench::cli
