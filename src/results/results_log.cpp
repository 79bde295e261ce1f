#include "results/results_log.hpp"

#include <algorithm>

#include "results/columns.hpp"
#include "results/newest.hpp"

namespace beliefbench {
namespace {

Table undeclared_columns(const Table& table, const Table& declared) {
  Table others;
  std::ranges::copy_if(table.columns, std::back_inserter(others.columns),
                       [&](const Column& column) { return declared.find(column.name) == nullptr; });
  return others;
}

}  // namespace

ResultsLog::ResultsLog(const Results& results)
    : rows_(result_rows(results.results)),
      runs_(run_rows(results.runs)),
      undeclared_{undeclared_columns(results.results, to_table(std::span<const ResultRow>())),
                  undeclared_columns(results.runs, to_table(std::span<const RunRow>()))} {
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    if (rows_[index].run >= 0) positions_.emplace(key_of(rows_[index]), index);
  }
}

std::int64_t ResultsLog::add_run(const RunRow& run) {
  const auto known = std::find_if(runs_.rbegin(), runs_.rend(),
                                  [&](const RunRow& each) { return !run.run_id.empty() && each.run_id == run.run_id; });
  if (known == runs_.rend()) {
    runs_.push_back(run);
    return std::ssize(runs_) - 1;
  }
  known->missing_rows = std::min(known->missing_rows, run.missing_rows);
  return runs_.rend() - known - 1;
}

std::size_t ResultsLog::add_row(const ResultRow& row) {
  if (row.run >= 0) {
    const auto [first, last] = positions_.equal_range(key_of(row));
    for (auto entry = first; entry != last; ++entry) {
      ResultRow& other = rows_[entry->second];
      const bool both_measured = was_measured(row) && was_measured(other);
      if (both_measured && runs_[row.run].machine_id != runs_[other.run].machine_id) continue;
      if (replaces(row, other)) other = row;
      return entry->second;
    }
    positions_.emplace(key_of(row), rows_.size());
  }
  rows_.push_back(row);
  return rows_.size() - 1;
}

const ResultRow* ResultsLog::find(const std::string& build_id, const std::string& case_id,
                                  std::int64_t repetition) const {
  const ResultRow* newest = nullptr;
  const auto [first, last] = positions_.equal_range({build_id, case_id, repetition});
  for (auto entry = first; entry != last; ++entry) {
    const ResultRow& row = rows_[entry->second];
    if (newest == nullptr || replaces(row, *newest)) newest = &row;
  }
  return newest;
}

Results ResultsLog::tables() const {
  return {with_other_columns(to_table(rows_), undeclared_.results),
          with_other_columns(to_table(runs_), undeclared_.runs)};
}

}  // namespace beliefbench
