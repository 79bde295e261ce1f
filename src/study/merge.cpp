#include "beliefbench/study/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <system_error>
#include <utility>

#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "results/columns.hpp"
#include "results/results_log.hpp"
#include "system/atomic_file.hpp"

namespace beliefbench {
namespace {

/// What the newest run of each shard says of one study. A study that was split anew is judged by its newest split.
void find_gaps_of_study(const std::vector<const RunRow*>& runs, std::vector<std::string>& gaps) {
  const RunRow& newest = *runs.back();
  if (newest.shards < 1) return;
  std::map<std::int64_t, const RunRow*> shards;
  for (const RunRow* run : runs) {
    if (run->shards == newest.shards && run->shard >= 0 && run->shard < run->shards) shards[run->shard] = run;
  }
  const auto add_gap = [&](const std::string& gap) {
    gaps.push_back(fmt::format("study {}: {}", newest.study_id, gap));
  };
  std::int64_t next = 0;
  const auto note_missing_below = [&](std::int64_t present) {
    if (present == next + 1) add_gap(fmt::format("shard {}/{} is missing", next, newest.shards));
    if (present > next + 1) add_gap(fmt::format("shards {} to {} of {} are missing", next, present - 1, newest.shards));
    next = present + 1;
  };
  std::set<std::string> splits;
  for (const auto& [index, run] : shards) {
    note_missing_below(index);
    splits.insert(run->split_id);
    if (run->missing_rows <= 0) continue;
    add_gap(fmt::format("shard {}/{} is unfinished: {} of its {} rows are missing", index, run->shards,
                        run->missing_rows, run->planned_rows));
  }
  note_missing_below(newest.shards);
  if (splits.size() > 1) {
    add_gap("its shards were dealt differently, so cases may be missing; run all with the same build and limits");
  }
}

std::vector<std::string> find_gaps(const std::vector<RunRow>& runs) {
  std::map<std::string, std::vector<const RunRow*>> studies;
  for (const RunRow& run : runs) studies[run.study_id].push_back(&run);
  std::vector<std::string> gaps;
  for (const auto& study : studies) find_gaps_of_study(study.second, gaps);
  return gaps;
}

/// The rows of `source` that `origins` names, with the declared columns taken from `declared`.
Table with_origin_columns(Table declared, const Table& source, const std::vector<std::size_t>& origins) {
  for (Column& column : select_rows(source, origins).columns) {
    if (declared.find(column.name) == nullptr) declared.columns.push_back(std::move(column));
  }
  return declared;
}

}  // namespace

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
  std::stable_sort(by_time.begin(), by_time.end(),
                   [&](std::size_t left, std::size_t right) { return runs[left].time < runs[right].time; });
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
  merged.results = {with_origin_columns(to_table(log.rows()), all.results, row_origins),
                    with_origin_columns(to_table(log.runs()), all.runs, run_origins)};
  merged.gaps = find_gaps(log.runs());
  return merged;
}

Merged merge_files(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& out,
                   const WarningHandler& on_warning) {
  check_output(out, results_format());
  const WriterLock lock(out);
  std::vector<Results> parts{read_results_log(out, on_warning).tables()};
  for (const std::filesystem::path& input : inputs) {
    std::error_code ignored;
    if (!std::filesystem::equivalent(input, out, ignored)) parts.push_back(read_results(input, on_warning));
  }
  Merged merged = merge_results(parts);
  write_results(out, merged.results);
  std::filesystem::remove(journal_path(out));
  return merged;
}

}  // namespace beliefbench
