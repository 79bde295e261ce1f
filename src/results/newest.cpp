#include "results/newest.hpp"

#include <algorithm>
#include <map>

namespace beliefbench {

std::size_t newest_of(const std::vector<ResultRow>& rows, const std::vector<std::size_t>& among) {
  std::size_t newest = among.front();
  for (const std::size_t index : among) newest = replaces(rows[index], rows[newest]) ? index : newest;
  return newest;
}

const RunRow& run_of(const ResultRow& row, const std::vector<RunRow>& runs) {
  static const RunRow blank;
  return row.run >= 0 && std::cmp_less(row.run, runs.size()) ? runs[row.run] : blank;
}

std::map<std::string, std::string> newest_construction_hashes(const std::vector<ResultRow>& rows) {
  std::map<std::string_view, const ResultRow*> newest;
  for (const ResultRow& row : rows) {
    const ResultRow*& known = newest[row.construction];
    if (known == nullptr || row.run >= known->run) known = &row;
  }
  std::map<std::string, std::string> hashes;
  for (const auto& [name, row] : newest) hashes.emplace(name, row->construction_hash);
  return hashes;
}

Results newest_measurements(const Results& all) {
  const std::vector<ResultRow> rows = result_rows(all.results);
  const std::vector<RunRow> runs = run_rows(all.runs);
  std::vector<std::size_t> kept;
  std::map<std::string_view, std::vector<std::size_t>> tries_by_case;
  const std::map<std::string, std::string> hashes = newest_construction_hashes(rows);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].construction_hash != hashes.at(rows[index].construction)) continue;
    tries_by_case[rows[index].case_id].push_back(index);
  }
  for (auto& [case_id, tries] : tries_by_case) {
    std::ranges::stable_sort(tries, {}, [&](std::size_t index) { return rows[index].run; });
    const std::int64_t last_run = rows[tries.back()].run;
    std::erase_if(tries, [&](std::size_t index) { return rows[index].run < last_run && !was_measured(rows[index]); });
    // The last build counts even if it measured nothing: that is how a case that stopped running shows.
    std::map<std::string_view, const ResultRow*> last_on_machine;
    for (const std::size_t index : tries) last_on_machine[run_of(rows[index], runs).machine_id] = &rows[index];
    std::map<std::pair<std::string_view, std::int64_t>, std::vector<std::size_t>> repetitions;
    for (const std::size_t index : tries) {
      const RunRow& run = run_of(rows[index], runs);
      const ResultRow& last = *last_on_machine[run.machine_id];
      if (may_have_changed(last) ? rows[index].run == last.run : run.build_id == run_of(last, runs).build_id)
        repetitions[{run.machine_id, rows[index].repetition}].push_back(index);
    }
    for (const auto& repetition : repetitions) kept.push_back(newest_of(rows, repetition.second));
  }
  std::sort(kept.begin(), kept.end());
  return {select_rows(all.results, kept), all.runs};
}

}  // namespace beliefbench
