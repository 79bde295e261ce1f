#include "results/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace beliefbench {

std::vector<std::string> gaps_in(const std::vector<RunRow>& runs) {
  std::map<std::string, std::vector<const RunRow*>> studies;
  for (const RunRow& run : runs) studies[run.study_id].push_back(&run);
  std::vector<std::string> gaps;
  for (const auto& study : studies) {
    const auto add_gap = [&](const std::string& gap) { gaps.push_back(fmt::format("study {}: {}", study.first, gap)); };
    // The newest run of each shard counts. A study that was split anew is judged by its newest split.
    const std::int64_t count = study.second.back()->shards;
    std::map<std::int64_t, const RunRow*> shards;
    for (const RunRow* run : study.second) {
      if (run->shards == count) shards[run->shard] = run;
    }
    std::int64_t next = 0;
    const auto note_missing_below = [&](std::int64_t present) {
      if (present == next + 1) add_gap(fmt::format("shard {}/{} is missing", next, count));
      if (present > next + 1) add_gap(fmt::format("shards {} to {} of {} are missing", next, present - 1, count));
      next = present + 1;
    };
    std::set<std::string> splits;
    for (const auto& [index, run] : shards) {
      if (index >= 0 && index < count) note_missing_below(index);
      splits.insert(run->split_id);
      if (run->missing_rows <= 0) continue;
      // A later study may have some of the same cases.
      const bool is_last =
          std::all_of(run, runs.data() + runs.size(), [&](auto& each) { return each.study_id == study.first; });
      add_gap(
          fmt::format("{} is unfinished: {}{} of its {} rows are missing",
                      count < 1 ? "the run of " + run->time.substr(0, 10) : fmt::format("shard {}/{}", index, count),
                      is_last ? "" : "up to ", run->missing_rows, run->planned_rows));
    }
    note_missing_below(count);
    if (splits.size() > 1) {
      add_gap("its shards were dealt differently, so cases may be missing; run all with the same build and limits");
    }
  }
  return gaps;
}

}  // namespace beliefbench
