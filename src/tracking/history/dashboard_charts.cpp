#include "tracking/history/dashboard_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/tracking/history_report.hpp"
#include "numerics/median.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

/// The size and the symbol of the unit in which a value has one to three digits before the point.
std::pair<double, std::string> unit_for(const Quantity& quantity, double value) {
  const auto fitting = [&](double size, double factor, const std::vector<std::string>& symbols) {
    std::size_t index = 0;
    for (; index + 1 < symbols.size() && std::abs(value) >= 0.9995 * size * factor; ++index) size *= factor;
    return std::pair(size, symbols[index]);
  };
  if (quantity.unit == kSeconds) return fitting(1e-9, 1000, {"ns", "us", "ms", "s"});
  if (quantity.unit == kBytes) return fitting(1, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
  if (quantity.unit.empty() && is_noisy(quantity)) return fitting(1, 1000, {"", "k", "M", "G", "T"});
  return {1, quantity.unit};
}

std::string chart_title(const Timeline& timeline) {
  const Trend& trend = timeline.trend;
  if (!is_noisy(timeline.quantity)) return timeline.series.metric;
  if (trend.fitted.empty())
    return fmt::format("{}, not judged until it has {} commits", timeline.series.metric, kFewestForTrend);
  return fmt::format("{}, with noise of {}{}", timeline.series.metric, percent_text(trend.noise),
                     trend.hidden_step ? ", which could hide a step of " + percent_text(*trend.hidden_step) : "");
}

/// `ranks` are those of the commits on the axis.
Dashboard::Chart chart_of(const Timeline& timeline, std::size_t axis, const std::vector<std::size_t>& ranks) {
  const std::vector<Timeline::Point>& points = timeline.points;
  const auto place_of = [&](std::size_t index) -> std::size_t {
    return std::ranges::lower_bound(ranks, points[index].rank) - ranks.begin();
  };
  const auto [unit, symbol] = unit_for(timeline.quantity, median(timeline.values()));
  Dashboard::Chart chart{chart_title(timeline), symbol, axis, place_of(0)};
  if (!is_noisy(timeline.quantity)) chart.digits = timeline.quantity.noise == Noise::kNone ? 16 : 6;
  for (std::size_t index = 0; index < points.size(); ++index) {
    chart.values.resize(place_of(index) - chart.first, kUnknown);
    chart.values.push_back(points[index].value / unit);
    if (is_status(timeline.quantity) && (index == 0 || points[index].text != points[index - 1].text))
      chart.words[place_of(index)] = points[index].text;
  }
  for (const std::size_t start : timeline.trend.starts) {
    for (const std::size_t corner : {start, (start == 0 ? points.size() : start) - 1})
      chart.line[place_of(corner)] = timeline.trend.fitted[corner] / unit;
  }
  for (const Change& change : timeline.trend.changes) {
    const std::size_t to = place_of(change.to);
    chart.marks.push_back({change.shape == Change::kCreep ? place_of(change.from) : to - 1, to, tone_of(change),
                           fmt::format("{} {}", change.shape_name(), change_size_text(timeline, change))});
  }
  return chart;
}

}  // namespace

std::string commit_address(std::string pattern, const std::string& commit) {
  // A build with uncommitted changes leads to the commit that it started from.
  const std::string name =
      percent_encoded(commit.substr(0, commit.ends_with("-dirty") ? commit.rfind('-') : commit.size()), "-._");
  for (std::size_t place = 0; (place = pattern.find("{}", place)) != std::string::npos; place += name.size())
    pattern.replace(place, 2, name);
  return pattern;
}

std::string change_size_text(const Timeline& timeline, const Change& change) {
  if (is_status(timeline.quantity)) return timeline.points[change.to].text;
  const double ratio = change.after / change.before;
  if (change.before <= 0 || std::abs(ratio - 1) < 0.001) return fmt::format("{:+g}", change.after - change.before);
  if (ratio >= 10) return "×" + significant_digits(ratio, 3);
  if (ratio > 0 && ratio <= 0.1) return "÷" + significant_digits(1 / ratio, 3);
  return (ratio > 1 ? "+" : "-") + percent_text(std::abs(ratio - 1));
}

Dashboard::Tone tone_of(const Change& change) {
  if (change.recovered || !change.excuse.empty()) return Dashboard::kPlain;
  if (change.shape == Change::kUnconfirmed) return Dashboard::kDoubtful;
  return change.worse ? Dashboard::kBad : Dashboard::kGood;
}

bool never_changed(const Timeline& timeline) {
  const Timeline::Point& last = timeline.points.back();
  return !is_noisy(timeline.quantity) && std::ranges::all_of(timeline.points, [&](const Timeline::Point& each) {
    return each.value == last.value && each.text == last.text;
  });
}

void add_charts(Dashboard& dashboard, const std::vector<Timeline>& timelines, const std::string& commit_url) {
  std::map<std::string, std::map<std::size_t, const History::Entry*>> machines;
  for (const Timeline& each : timelines) {
    auto& commits = machines[each.machine];
    for (const Timeline::Point& point : each.points) commits[point.rank] = &point.entry;
    if (each.missing_from) commits[each.missing_from->rank] = &each.missing_from->entry;
  }
  for (const auto& [machine, commits] : machines) {
    std::vector<Dashboard::Moment>& moments = dashboard.axes.emplace_back();
    std::vector<std::size_t> ranks;
    for (const auto& [rank, entry] : commits) {
      ranks.push_back(rank);
      moments.push_back(
          {short_commit(entry->commit), commit_address(commit_url, entry->commit), format_time(entry->time)});
    }
    dashboard.sources.push_back(html(machine, ": ", counted(moments.size(), "commit"), " from ",
                                     format_date(commits.begin()->second->time), " to ",
                                     format_date(commits.rbegin()->second->time), ", ending with ",
                                     html_link(moments.back().name, moments.back().url), "."));
    for (const Timeline& each : timelines) {
      // A chart that no card shows keeps its number, but not its values.
      if (each.machine == machine)
        dashboard.charts.push_back(never_changed(each) ? Dashboard::Chart()
                                                       : chart_of(each, dashboard.axes.size() - 1, ranks));
    }
  }
}

}  // namespace beliefbench::tracking
