#pragma once

#include <map>
#include <string>
#include <vector>

#include "beliefbench/reporting/results_table.hpp"

namespace beliefbench::reporting {

/// The columns of /results, and those of /runs with a value for each row of /results, made when they are asked for.
class RowColumns {
 public:
  explicit RowColumns(const Results& results) : results_(results) {}

  /// Throws InputError, suggesting a name, if there is none; `what` names the option.
  const Column& at(const std::string& name, const std::string& what);

 private:
  const Results& results_;
  std::map<std::string, Column> of_runs_;
};

/// The rows that meet every filter.
std::vector<std::size_t> matching_rows(const Results& results, const RowFilters& filters);

/// The newest measurements that meet every filter. Filters on /runs come first, so that they can choose an older build.
Results newest_filtered(const Results& results, const RowFilters& filters);

}  // namespace beliefbench::reporting
