#include "beliefbench/study/merge.hpp"

#include <algorithm>
#include <numeric>
#include <system_error>
#include <utility>

#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "results/columns.hpp"
#include "results/gaps.hpp"
#include "results/results_log.hpp"
#include "system/atomic_file.hpp"

namespace beliefbench {

Merged merge_results(const std::vector<Results>& parts) {
  Results all;
  std::vector<ResultRow> rows;
  for (const Results& part : parts) {
    for (ResultRow& row : result_rows(part.results)) {
      if (row.run >= 0) row.run += static_cast<std::int64_t>(all.runs.rows());
      rows.push_back(std::move(row));
    }
    append_rows(all.results, part.results);
    append_rows(all.runs, part.runs);
  }

  const std::vector<RunRow> runs = run_rows(all.runs);
  std::vector<std::size_t> by_time(runs.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  std::ranges::stable_sort(by_time, {}, [&](std::size_t index) { return runs[index].time; });
  ResultsLog log;
  std::vector<std::int64_t> new_index(runs.size());
  std::vector<std::size_t> run_origins;
  for (const std::size_t index : by_time) {
    new_index[index] = log.add_run(runs[index]);
    run_origins.resize(log.runs().size(), index);
  }

  Merged merged;
  std::vector<std::size_t> row_origins;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    ResultRow& row = rows[index];
    if (row.run >= 0) row.run = new_index.at(row.run);
    const std::size_t position = log.add_row(row);
    if (position < row_origins.size()) ++merged.duplicates;
    row_origins.resize(log.rows().size(), index);
    if (log.rows()[position].run == row.run && row.run != rows[row_origins[position]].run)
      row_origins[position] = index;
  }
  merged.results = {with_other_columns(to_table(log.rows()), select_rows(all.results, row_origins)),
                    with_other_columns(to_table(log.runs()), select_rows(all.runs, run_origins))};
  merged.gaps = gaps_in(log.runs());
  return merged;
}

Merged merge_files(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& out,
                   const WarningHandler& on_warning) {
  check_output(out, results_format());
  const WriterLock lock(out);
  std::vector<Results> parts{read_results_log(out, on_warning).tables()};
  for (const std::filesystem::path& input : inputs) {
    std::error_code ignored;
    if (!std::filesystem::equivalent(input, out, ignored)) parts.push_back(read_stored_results(input, on_warning));
  }
  Merged merged = merge_results(parts);
  write_results(out, merged.results);
  std::filesystem::remove(journal_path(out));
  return merged;
}

}  // namespace beliefbench
