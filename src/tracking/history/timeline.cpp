#include "beliefbench/tracking/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"
#include "tracking/history/collection.hpp"
#include "tracking/history/levels.hpp"
#include "tracking/history/load.hpp"
#include "tracking/parts.hpp"

namespace beliefbench::tracking {
namespace {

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
                             points[index].value, worse});
    anchor = index;
  }
  mark_recoveries(trend.changes, points.size() - 1,
                  [&](std::size_t from, std::size_t to) { return judge(from, to) != Verdict::kWorse; });
  return trend;
}

/// Those that the query asks for. By default that is a CPU time too, if its wall time waited for a core.
std::set<const Timeline*> chosen_among(std::span<const Timeline> timelines, std::span<const Allowance> allowances,
                                       const HistoryQuery& query) {
  std::set<const Timeline*> stand_ins;
  for (const Allowance& each : allowances) {
    if (!each.factors.empty()) stand_ins.insert(each.stand_in);
  }
  std::set<const Timeline*> chosen;
  for (const Timeline& each : timelines) {
    const bool by_default = each.series.on_request == 0 || query.raw_clocks || stand_ins.contains(&each);
    if (query.criteria.filter.matches(each.series.case_name) &&
        query.criteria.selects(each.series.metric, each.quantity, by_default))
      chosen.insert(&each);
  }
  if (chosen.empty()) {
    throw InputError(fmt::format("the history has no figure that {}, {} and {} all match", field_name("filter"),
                                 field_name("metrics"), field_name("machine")));
  }
  return chosen;
}

double threshold_of(const Timeline& timeline, const Criteria& criteria) {
  const History::Series& series = timeline.series;
  const bool stands_in = series.on_request != 0 && criteria.metrics.empty() && !series.stands_in_for.empty();
  return criteria.threshold(series.case_name, stands_in ? series.wall_times().back() : series.metric,
                            timeline.quantity);
}

/// Judges the noisy figures, each beside those of its name on its machine. Those that were not chosen take part, so
/// that a filter does not hide what they say about the noise.
void add_noisy_trends(std::span<Timeline> timelines, std::span<const Allowance> allowances,
                      std::span<const TrendOptions> options, const std::set<const Timeline*>& chosen) {
  std::map<std::array<std::string, 3>, std::vector<std::size_t>> clocks;
  for (std::size_t index = 0; index < timelines.size(); ++index) {
    const Timeline& each = timelines[index];
    if (is_noisy(each.quantity)) clocks[{each.machine, each.series.format, each.series.metric}].push_back(index);
  }
  for (const auto& [clock, members] : clocks) {
    if (std::ranges::none_of(members, [&](std::size_t index) { return chosen.contains(&timelines[index]); })) continue;
    std::vector<NoisySeries> all;
    for (const std::size_t index : members) {
      const Timeline& each = timelines[index];
      const Allowance& allowance = allowances[index];
      // A change that the CPU time reports is not reported twice.
      all.push_back({unexplained(each, allowance, chosen.contains(allowance.stand_in)),
                     {},
                     worse_sign(each.quantity),
                     options[index]});
      for (const Timeline::Point& point : each.points) all.back().ranks.push_back(point.rank);
    }
    std::vector<Trend> trends = noisy_trends(all);
    for (std::size_t place = 0; place < members.size(); ++place) {
      Timeline& each = timelines[members[place]];
      each.trend = std::move(trends[place]);
      each.waited = !allowances[members[place]].factors.empty();
      if (each.waited) restore_wall_times(each, all[place].values, all[place].options.threshold);
    }
  }
}

void add_excuses(Timeline& timeline) {
  const History::Series& series = timeline.series;
  const auto why_incomparable = adapter_named(series.format).why_incomparable;
  for (Change& change : timeline.trend.changes) {
    if (why_incomparable != nullptr && is_noisy(timeline.quantity)) {
      change.excuse = why_incomparable(series.case_name, series.metric, timeline.points[change.from].entry.toolchain,
                                       timeline.points[change.to].entry.toolchain);
    }
    if (timeline.missing_from && change.worse && !change.recovered) change.excuse = "no longer measured";
  }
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
  if (!change.excuse.empty()) return change.excuse;
  if (change.recovered) return "since recovered";
  if (change.shape == Change::kUnconfirmed) {
    return points.size() - change.to < kFewestInLevel ? fmt::format("counts once {} commits show it", kFewestInLevel)
                                                      : "timings here have swung as far before; counts if it lasts";
  }
  const Point& from = points[change.from];
  const Point& to = points[change.to];
  std::vector<std::string> notes{
      change.worse && !is_status(quantity) ? growth_note(from.text, to.text) : "",
      from.entry.toolchain == to.entry.toolchain ? "" : "now built with " + to.entry.toolchain};
  std::erase(notes, "");
  return joined(notes, "; ");
}

std::vector<Timeline> analyse_history(const History& history, const HistoryQuery& query) {
  std::set<std::string> metrics;
  for (const History::Series& series : history.series) metrics.insert(series.metric);
  query.criteria.check(metrics);
  std::vector<Timeline> timelines = collect_timelines(history, query);
  const std::vector<Allowance> allowances =
      query.raw_clocks ? std::vector<Allowance>(timelines.size()) : allowances_for_load(timelines);
  const std::set<const Timeline*> chosen = chosen_among(timelines, allowances, query);
  const std::size_t first_open = query.since.empty() ? 0 : rank_of_commit(history, query.since, "since") + 1;
  const auto is_accepted = [&](const Timeline::Point& point) { return point.rank < first_open; };
  const auto timings = static_cast<double>(std::ranges::count_if(chosen, is_noisy, &Timeline::quantity));
  std::vector<TrendOptions> options;
  for (Timeline& each : timelines) {
    const std::size_t accepted = std::ranges::count_if(each.points, is_accepted);
    options.push_back({threshold_of(each, query.criteria), query.criteria.alpha / std::max(1.0, timings),
                       std::max<std::size_t>(accepted, 1) - 1});
    if (each.missing_from && is_accepted(*each.missing_from)) each.missing_from.reset();
    if (!is_noisy(each.quantity) && each.quantity.better != Better::kNeither)
      each.trend = exact_trend(each, options.back());
  }
  add_noisy_trends(timelines, allowances, options, chosen);
  std::vector<Timeline> kept;
  for (Timeline& each : timelines) {
    if (chosen.contains(&each)) add_excuses(kept.emplace_back(std::move(each)));
  }
  return kept;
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
