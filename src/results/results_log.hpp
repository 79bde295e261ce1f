#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Results as typed rows that grow. A build has at most one row for each repetition of a case on each machine.
class ResultsLog {
 public:
  ResultsLog() = default;
  explicit ResultsLog(const Results& results);

  const std::vector<ResultRow>& rows() const { return rows_; }
  const std::vector<RunRow>& runs() const { return runs_; }

  /// Returns its row in /runs. A run that is there already keeps its row, and the lesser `missing_rows`.
  std::int64_t add_run(const RunRow& run);
  /// Takes the place of the same build's earlier try on the same machine, or of one that was not measured on any.
  /// Returns that place, whichever of the two was kept, or else the new row's.
  std::size_t add_row(const ResultRow& row);
  /// The newest row of this repetition of this case by this build, or null.
  const ResultRow* find(const std::string& build_id, const std::string& case_id, std::int64_t repetition) const;

  /// With any columns of the original that this version does not declare.
  Results tables() const;

 private:
  using Key = std::tuple<std::string, std::string, std::int64_t>;

  Key key_of(const ResultRow& row) const { return {runs_.at(row.run).build_id, row.case_id, row.repetition}; }

  std::vector<ResultRow> rows_;
  std::vector<RunRow> runs_;
  std::multimap<Key, std::size_t> positions_;
  Results undeclared_;
};

/// Where a study that writes `results` journals its rows.
std::filesystem::path journal_path(const std::filesystem::path& results);

/// A journal is this line, a Record for a run, and then a Record for each of its rows.
inline constexpr std::string_view kJournalHeader = "beliefbench-journal 1\n";

/// read_results() without warnings that a study is not whole.
Results read_stored_results(const std::filesystem::path& path, const WarningHandler& on_warning);

/// The results file, with the rows of its journal. No file counts as an empty one.
ResultsLog read_results_log(const std::filesystem::path& path, const WarningHandler& on_warning);

}  // namespace beliefbench
