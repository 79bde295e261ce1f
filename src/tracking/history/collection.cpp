#include "tracking/history/collection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "beliefbench/text/parse.hpp"

namespace beliefbench::tracking {

namespace {

void check_query(const History& history, const HistoryQuery& query) {
  std::set<std::string> machines;
  for (const History::Entry& entry : history.entries) machines.insert(entry.machine);
  if (!query.machine.empty() && !machines.contains(query.machine)) {
    throw InputError(
        unknown_name_message(field_name("machine"), query.machine, std::vector(machines.begin(), machines.end())));
  }
  std::set<std::string> metrics;
  for (const History::Series& series : history.series) metrics.insert(series.metric);
  query.criteria.check(metrics);
}

/// One machine's commits by rank, and its values by series.
struct MachineRows {
  std::map<std::size_t, const History::Entry*> commits;
  std::map<std::size_t, std::vector<const History::Value*>> values;
};

/// `values` are in the order of adding, and `ranks` by entry.
Timeline timeline_of_values(const History& history, std::vector<const History::Value*> values,
                            const std::vector<std::size_t>& ranks, const MachineRows& machine, std::size_t last) {
  Timeline timeline{history.entries[values.front()->entry].machine, history.series[values.front()->series]};
  const auto rank_of = [&](const History::Value* value) { return ranks[value->entry]; };
  // Of a commit that was added twice, the later value stays.
  std::ranges::reverse(values);
  std::ranges::stable_sort(values, {}, rank_of);
  values.erase(std::unique(values.begin(), values.end(), [&](auto a, auto b) { return rank_of(a) == rank_of(b); }),
               values.end());

  const auto newest = std::span(values).last(std::min(last, values.size()));
  timeline.points.reserve(newest.size());
  timeline.commits.reserve(newest.size());
  std::size_t last_rank = 0;
  for (const History::Value* value : newest) {
    Metric point{.kind = timeline.series.kind, .bound = value->bound, .text = value->text};
    point.add(value->value);
    if (point.samples.empty()) continue;
    timeline.points.push_back(std::move(point));
    timeline.commits.push_back(history.entries[value->entry]);
    last_rank = rank_of(value);
  }
  const auto next = machine.commits.upper_bound(last_rank);
  if (next != machine.commits.end()) timeline.missing_from = *next->second;
  return timeline;
}

/// A study's case that ended before its target was made gets another id once it has one. It has not vanished.
void excuse_completed_ids(std::vector<Timeline>& timelines) {
  std::set<std::pair<std::string, std::string>> completed;
  for (const Timeline& each : timelines) {
    const std::string& id = each.series.case_id;
    if (origin_of(each.series) == Measurements::kStudy && !id.ends_with('/'))
      completed.emplace(each.machine, id.substr(0, id.rfind('/') + 1));
  }
  for (Timeline& each : timelines) {
    if (completed.contains({each.machine, each.series.case_id})) each.missing_from.reset();
  }
}

}  // namespace

std::map<std::string, std::size_t> commit_ranks(const History& history) {
  std::map<std::string, std::pair<std::int64_t, std::size_t>> places;
  for (const History::Entry& entry : history.entries) {
    places.try_emplace(entry.commit, entry.time, places.size()).first->second.first = entry.time;
  }
  std::map<std::pair<std::int64_t, std::size_t>, std::string> ordered;
  for (const auto& [commit, place] : places) ordered[place] = commit;
  std::map<std::string, std::size_t> ranks;
  for (const auto& [place, commit] : ordered) ranks.emplace(commit, ranks.size());
  return ranks;
}

std::vector<Timeline> collect_timelines(const History& history, const HistoryQuery& query) {
  check_query(history, query);
  const std::map<std::string, std::size_t> by_commit = commit_ranks(history);
  std::map<std::string, MachineRows> machines;
  std::vector<std::size_t> ranks;
  std::vector<MachineRows*> machine_of;
  for (const History::Entry& entry : history.entries) {
    ranks.push_back(by_commit.at(entry.commit));
    machine_of.push_back(&machines[entry.machine]);
    machine_of.back()->commits[ranks.back()] = &entry;
  }
  std::vector<bool> wanted;
  for (const History::Series& series : history.series) {
    wanted.push_back(query.criteria.filter.matches(series.case_name) &&
                     query.criteria.selects(series.metric, series.kind, true));
  }
  for (const History::Value& value : history.values) {
    if (wanted[value.series]) machine_of[value.entry]->values[value.series].push_back(&value);
  }
  std::vector<Timeline> timelines;
  for (const auto& [name, machine] : machines) {
    if (!query.machine.empty() && name != query.machine) continue;
    for (const auto& [series, values] : machine.values) {
      Timeline timeline = timeline_of_values(history, values, ranks, machine, query.last);
      if (!timeline.points.empty()) timelines.push_back(std::move(timeline));
    }
  }
  if (timelines.empty()) {
    throw InputError(fmt::format("the history has no figure that {}, {} and {} all match", field_name("filter"),
                                 field_name("metrics"), field_name("machine")));
  }
  excuse_completed_ids(timelines);
  return timelines;
}

double level_of_each(const std::vector<Timeline>& timelines, double alpha) {
  const auto noisy = std::ranges::count_if(timelines, [](const Timeline& each) { return is_noisy(each.series.kind); });
  return alpha / std::max(1.0, static_cast<double>(noisy));
}

const History::Entry& newest_commit(const std::vector<Timeline>& timelines, const std::string& machine) {
  const auto recency = [&](const Timeline& each) {
    return std::tuple(each.machine == machine, each.commits.back().time, !each.missing_from);
  };
  return std::ranges::max_element(timelines, {}, recency)->commits.back();
}

}  // namespace beliefbench::tracking
