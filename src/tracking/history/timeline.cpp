#include "beliefbench/tracking/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace {

/// By the commit's rank. Of a commit that was added twice, the later row stays.
template <class Row>
using ByRank = std::map<std::size_t, const Row*>;

struct SeriesValues {
  History::Series series;
  std::vector<const History::Value*> values = {};  ///< In the order of adding.
};

/// Commits are ordered by their newest time, and then as they were first added.
std::map<std::string, std::size_t> commit_ranks(const History& history) {
  std::map<std::string, std::pair<std::int64_t, std::size_t>> places;
  for (const History::Entry& entry : history.entries)
    places.try_emplace(entry.commit, entry.time, places.size()).first->second.first = entry.time;
  std::map<std::pair<std::int64_t, std::size_t>, std::string> ordered;
  for (const auto& [commit, place] : places) ordered[place] = commit;
  std::map<std::string, std::size_t> ranks;
  for (const auto& [place, commit] : ordered) ranks.emplace(commit, ranks.size());
  return ranks;
}

/// A series whose id is partial joins the one that it stands for.
std::vector<SeriesValues> select_series(const History& history, const Criteria& criteria) {
  WholeIds whole_id;
  std::set<std::string> metrics;
  for (const History::Series& series : history.series) {
    whole_id.add(series.format, series.case_id);
    metrics.insert(series.metric);
  }
  criteria.check(metrics);
  std::vector<SeriesValues> selected;
  std::map<History::Series::Key, std::size_t> places;
  std::vector<std::size_t> place_of_row;
  for (History::Series series : history.series) {
    series.case_id = whole_id(series.case_id);
    place_of_row.push_back(places.try_emplace(series.key(), selected.size()).first->second);
    if (place_of_row.back() == selected.size()) selected.push_back({series});
  }
  for (const History::Value& value : history.values) selected[place_of_row[value.series]].values.push_back(&value);
  std::erase_if(selected, [&](const auto& each) {
    const History::Series& series = each.series;
    return !criteria.filter.matches(series.case_name) || !criteria.selects(series.metric, series.quantity(), true);
  });
  return selected;
}

/// Without their trends, and one machine after another.
std::vector<Timeline> collect_timelines(const History& history, const HistoryQuery& query,
                                        const std::map<std::string, std::size_t>& ranks) {
  std::map<std::string, ByRank<History::Entry>> machines;
  std::vector<std::string> names;
  std::vector<std::size_t> rank_of;
  for (const History::Entry& entry : history.entries) {
    if (!machines.contains(entry.machine)) names.push_back(entry.machine);
    machines[entry.machine][rank_of.emplace_back(ranks.at(entry.commit))] = &entry;
  }
  if (!query.machine.empty() && !machines.contains(query.machine))
    throw InputError(unknown_name_message(field_name("machine"), query.machine, names));
  std::vector<Timeline> timelines;
  for (const auto& [series, values] : select_series(history, query.criteria)) {
    const Quantity quantity = series.quantity();
    std::map<std::string_view, ByRank<History::Value>> by_machine;
    for (const History::Value* value : values) {
      const std::string& machine = history.entries[value->entry].machine;
      if (is_usable(quantity, value->value) && (query.machine.empty() || machine == query.machine))
        by_machine[machine][rank_of[value->entry]] = value;
    }
    for (auto& [machine, kept] : by_machine) {
      Timeline& timeline = timelines.emplace_back(Timeline{std::string(machine), series, quantity});
      const ByRank<History::Entry>& commits = machines.at(timeline.machine);
      if (const auto next = commits.upper_bound(kept.rbegin()->first); next != commits.end())
        timeline.missing_from = {*next->second, next->first};
      while (kept.size() > std::max<std::size_t>(query.last, 1)) kept.erase(kept.begin());
      for (const auto& [rank, value] : kept)
        timeline.points.push_back({history.entries[value->entry], rank, value->value, value->bound, value->text});
    }
  }
  if (timelines.empty()) {
    throw InputError(fmt::format("the history has no figure that {}, {} and {} all match", field_name("filter"),
                                 field_name("metrics"), field_name("machine")));
  }
  std::ranges::stable_sort(timelines, {}, &Timeline::machine);
  return timelines;
}

/// The changes in a figure that needs no statistics. Small ones that add up are creep.
Trend exact_trend(const Timeline& timeline, const TrendOptions& options) {
  const std::vector<Timeline::Point>& points = timeline.points;
  const auto judge = [&](std::size_t from, std::size_t to) {
    return judge_at_once(timeline.quantity, points[from].value, points[to].value, points[from].bound + points[to].bound,
                         options.threshold);
  };
  Trend trend;
  std::size_t anchor = options.since;
  for (std::size_t index = anchor + 1; index < points.size(); ++index) {
    const std::size_t from = judge(index - 1, index) != Verdict::kUnchanged ? index - 1 : anchor;
    if (judge(from, index) == Verdict::kUnchanged) continue;
    const bool worse = judge(from, index) == Verdict::kWorse;
    trend.changes.push_back({from + 1 == index ? Change::kStep : Change::kCreep, from, index, points[from].value,
                             points[index].value, worse, worse && judge(from, points.size() - 1) != Verdict::kWorse});
    anchor = index;
  }
  return trend;
}

}  // namespace

std::vector<double> Timeline::values() const {
  std::vector<double> all(points.size());
  std::ranges::transform(points, all.begin(), &Point::value);
  return all;
}

bool Timeline::has_alarm() const {
  return std::ranges::any_of(trend.changes, &Change::is_alarm);
}

std::string Timeline::note_on(const Change& change) const {
  if (change.recovered) return "since recovered";
  if (change.shape == Change::kUnconfirmed) return fmt::format("counts once {} commits show it", kFewestInLevel);
  const std::string& toolchain = points[change.to].entry.toolchain;
  return points[change.from].entry.toolchain == toolchain ? "" : "now built with " + toolchain;
}

std::vector<Timeline> analyse_history(const History& history, const HistoryQuery& query) {
  const std::map<std::string, std::size_t> ranks = commit_ranks(history);
  std::vector<Timeline> timelines = collect_timelines(history, query, ranks);
  const std::optional<std::string> since = find_commit(history, query.since);
  if (!query.since.empty() && !since)
    throw InputError(fmt::format("{}: '{}' is not one commit of this history", field_name("since"), query.since));
  const auto is_accepted = [&](const Timeline::Point& point) { return since && point.rank <= ranks.at(*since); };
  const auto timings = static_cast<double>(std::ranges::count_if(timelines, is_noisy, &Timeline::quantity));
  parallel_for(timelines.size(), [&](std::size_t index) {
    Timeline& timeline = timelines[index];
    if (timeline.missing_from && is_accepted(*timeline.missing_from)) timeline.missing_from.reset();
    if (timeline.quantity.better == Better::kNeither) return;
    const std::size_t accepted = std::ranges::count_if(timeline.points, is_accepted);
    const TrendOptions options{
        query.criteria.threshold(timeline.series.case_name, timeline.series.metric, timeline.quantity),
        query.criteria.alpha / std::max(1.0, timings), std::max<std::size_t>(accepted, 1) - 1};
    timeline.trend = is_noisy(timeline.quantity)
                         ? noisy_trend(timeline.values(), timeline.quantity.better == Better::kHigher, options)
                         : exact_trend(timeline, options);
  });
  return timelines;
}

std::vector<VanishedCase> vanished_cases(const std::vector<Timeline>& timelines) {
  using Key = std::pair<std::string, std::string>;
  std::set<Key> current_names;
  std::map<Key, std::string> current_status;
  for (const Timeline& each : timelines) {
    if (each.missing_from) continue;
    current_names.emplace(each.machine, each.series.case_name);
    std::string& status = current_status[{each.machine, each.series.case_id}];
    if (is_status(each.quantity) && each.points.back().value > 0) status = each.points.back().text;
  }
  std::vector<VanishedCase> cases;
  std::map<Key, std::size_t> places;
  for (const Timeline& each : timelines) {
    if (!each.missing_from) continue;
    const auto [place, is_new] = places.try_emplace({each.machine, each.series.case_id}, cases.size());
    if (is_new) cases.push_back({&each});
    VanishedCase& gone = cases[place->second];
    if (each.missing_from->rank >= gone.last_seen->missing_from->rank) gone.last_seen = &each;
    gone.metrics.push_back(each.series.metric);
    if (const auto status = current_status.find(place->first); status != current_status.end()) {
      gone.note = status->second.empty() ? "its other figures go on" : "its status is " + status->second;
    } else if (current_names.contains({each.machine, each.series.case_name})) {
      gone.note = "the case of this name has another workload";
    }
  }
  return cases;
}

bool history_fails(const std::vector<Timeline>& timelines, bool strict) {
  return std::ranges::any_of(timelines,
                             [&](const Timeline& each) { return each.has_alarm() || (strict && each.missing_from); });
}

}  // namespace beliefbench::tracking
