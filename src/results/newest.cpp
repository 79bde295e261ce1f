#include "results/newest.hpp"

#include <algorithm>
#include <map>

namespace beliefbench {

const RunRow& run_of(const ResultRow& row, const std::vector<RunRow>& runs) {
  static const RunRow blank;
  return row.run >= 0 && std::cmp_less(row.run, runs.size()) ? runs[row.run] : blank;
}

bool is_as_new_as(const ResultRow& row, const ResultRow& last, const std::vector<RunRow>& runs) {
  return may_have_changed(last) ? row.run == last.run : run_of(row, runs).build_id == run_of(last, runs).build_id;
}

ConstructionVersions::ConstructionVersions(const std::vector<ResultRow>& rows) {
  for (const ResultRow& row : rows) {
    for (Version* last : {&by_name_[row.construction], &by_problem_[{row.construction, row.target, row.k, row.n}]}) {
      if (row.run >= last->run) *last = {row.run, row.construction_hash};
    }
  }
}

Results newest_measurements(const Results& all) {
  const std::vector<ResultRow> rows = result_rows(all.results);
  const std::vector<RunRow> runs = run_rows(all.runs);
  std::vector<std::size_t> kept;
  std::map<std::string_view, std::vector<std::size_t>> tries_by_case;
  const ConstructionVersions versions(rows);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!versions.is_replaced(rows[index])) tries_by_case[rows[index].case_id].push_back(index);
  }
  for (auto& [case_id, tries] : tries_by_case) {
    std::ranges::stable_sort(tries, {}, [&](std::size_t index) { return rows[index].run; });
    const std::int64_t last_run = rows[tries.back()].run;
    std::erase_if(tries, [&](std::size_t index) { return rows[index].run < last_run && !was_measured(rows[index]); });
    // The last build counts even if it measured nothing: that is how a case that stopped running shows.
    std::map<std::string_view, const ResultRow*> last_on_machine;
    for (const std::size_t index : tries) last_on_machine[run_of(rows[index], runs).machine_id] = &rows[index];
    std::map<std::pair<std::string_view, std::int64_t>, std::size_t> repetitions;
    for (const std::size_t index : tries) {
      const std::string& machine = run_of(rows[index], runs).machine_id;
      if (!is_as_new_as(rows[index], *last_on_machine[machine], runs)) continue;
      std::size_t& newest = repetitions.try_emplace({machine, rows[index].repetition}, index).first->second;
      if (replaces(rows[index], rows[newest])) newest = index;
    }
    for (const auto& repetition : repetitions) kept.push_back(repetition.second);
  }
  std::sort(kept.begin(), kept.end());
  return {select_rows(all.results, kept), all.runs};
}

}  // namespace beliefbench
