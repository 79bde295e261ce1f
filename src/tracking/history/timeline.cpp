#include "beliefbench/tracking/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "tracking/history/collection.hpp"

namespace beliefbench::tracking {
namespace {

Trend find_trend(const Timeline& timeline, const TrendOptions& options) {
  if (!is_noisy(timeline.series.kind)) return exact_trend(timeline.points, options);
  std::vector<double> values;
  for (const Metric& point : timeline.points) values.push_back(point.samples.front());
  return noisy_trend(values, timeline.series.kind == MetricKind::kRate, options);
}

}  // namespace

bool Timeline::has_alarm() const {
  return std::any_of(trend.changes.begin(), trend.changes.end(), [](const Change& each) { return each.is_alarm(); });
}

std::vector<Timeline> analyse_history(const History& history, const HistoryQuery& query) {
  std::vector<Timeline> timelines = collect_timelines(history, query);
  const std::optional<std::string> since = find_commit(history, query.since);
  if (!query.since.empty() && !since) {
    throw InputError(fmt::format("{}: '{}' is not one commit of this history", field_name("since"), query.since));
  }
  const std::map<std::string, std::size_t> ranks = commit_ranks(history);
  const auto is_accepted = [&](const History::Entry& entry) {
    return since && ranks.at(entry.commit) <= ranks.at(*since);
  };
  const double level = level_of_each(timelines, query.criteria.alpha);
  parallel_for(timelines.size(), [&](std::size_t index) {
    Timeline& timeline = timelines[index];
    const std::size_t accepted = std::ranges::count_if(timeline.commits, is_accepted);
    timeline.trend = find_trend(timeline, {query.criteria.threshold(timeline.series.case_name, timeline.series.metric),
                                           level, std::max<std::size_t>(accepted, 1) - 1});
    if (timeline.missing_from && is_accepted(*timeline.missing_from)) timeline.missing_from.reset();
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
    if (each.series.kind == MetricKind::kStatus) status = each.points.back().text;
  }
  std::vector<VanishedCase> cases;
  std::map<Key, std::size_t> places;
  for (const Timeline& each : timelines) {
    if (!each.missing_from) continue;
    const auto [place, is_new] = places.try_emplace({each.machine, each.series.case_id}, cases.size());
    if (is_new) cases.push_back({&each});
    VanishedCase& gone = cases[place->second];
    if (each.missing_from->time >= gone.last_seen->missing_from->time) gone.last_seen = &each;
    gone.metrics.push_back(each.series.metric);
    if (const auto status = current_status.find(place->first); status != current_status.end()) {
      gone.note = status->second.empty() || status->second == status::kOk ? "its other figures go on"
                                                                          : "its status is " + status->second;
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
