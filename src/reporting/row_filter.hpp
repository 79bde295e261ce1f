#pragma once

#include <string>
#include <vector>

#include "beliefbench/reporting/results_table.hpp"

namespace beliefbench::reporting {

/// The columns of /results, then those of /runs with a value for each row of /results.
Table joined_with_runs(const Results& results);

/// The named column. Throws InputError, suggesting a name, if there is none; `option` names the flag.
const Column& column_named(const Table& table, const std::string& name, const std::string& option);

/// The rows that meet every filter.
Results filtered(const Results& results, const RowFilters& filters);

/// The newest measurements that meet every filter. Filters on /runs come first, so that they can choose an older build.
Results newest_filtered(const Results& results, const RowFilters& filters);

/// A value of a column of numbers; NaN if it was not measured.
double stored_number(const Column& column, std::size_t row);

/// A stored value as a cell; what was not measured is missing.
SheetCell stored_cell(const Column& column, std::size_t row);

}  // namespace beliefbench::reporting
