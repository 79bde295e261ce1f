#include "tracking/history/dashboard_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <utility>

#include "beliefbench/tracking/history_report.hpp"
#include "tracking/history/collection.hpp"
#include "tracking/history/presentation.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

using reporting::Dashboard;

/// Each commit's place on one machine's axis.
using AxisPlaces = std::unordered_map<std::string, std::size_t>;

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("-._~").find(byte) != std::string_view::npos;
    encoded += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string chart_title(const Timeline& timeline) {
  const Trend& trend = timeline.trend;
  if (!is_noisy(timeline.series.kind)) return timeline.series.metric;
  if (trend.fitted.empty())
    return fmt::format("{}, not judged until it has {} commits", timeline.series.metric, kFewestForTrend);
  return fmt::format("{}, with noise of {}{}", timeline.series.metric, percent_text(trend.noise),
                     trend.hidden_step ? ", which could hide a step of " + percent_text(*trend.hidden_step) : "");
}

/// The fit is made of pieces that are straight in logarithms.
bool is_corner(const std::vector<double>& fitted, std::size_t index) {
  if (index == 0 || index + 1 == fitted.size()) return true;
  return std::abs(fitted[index - 1] / fitted[index] * (fitted[index + 1] / fitted[index]) - 1) > 1e-9;
}

Dashboard::Chart chart_of(const Timeline& timeline, std::size_t axis, const AxisPlaces& places) {
  const auto place_of = [&](std::size_t index) { return places.at(timeline.commits[index].commit); };
  const MetricKind kind = timeline.series.kind;
  const Unit unit = unit_for(timeline);
  Dashboard::Chart chart{.title = chart_title(timeline), .unit = unit.symbol, .axis = axis, .first = place_of(0)};
  if (is_noise_free(kind)) chart.digits = kind == MetricKind::kCount ? 16 : 6;
  for (std::size_t index = 0; index < timeline.points.size(); ++index) {
    const Metric& point = timeline.points[index];
    const std::size_t place = place_of(index);
    chart.values.resize(place - chart.first, kUnknown);
    chart.values.push_back(point.typical() / unit.size);
    if (kind == MetricKind::kStatus && (index == 0 || point.text != timeline.points[index - 1].text))
      chart.words[place] = point.text;
    if (!timeline.trend.fitted.empty() && is_corner(timeline.trend.fitted, index))
      chart.line[place] = timeline.trend.fitted[index] / unit.size;
  }
  for (const Change& change : timeline.trend.changes) {
    const std::size_t to = place_of(change.to);
    chart.marks.push_back({change.shape == Change::kCreep ? place_of(change.from) : to - 1, to, tone_of(change),
                           fmt::format("{} {}", shape_name(change.shape), change_size_text(timeline, change))});
  }
  return chart;
}

}  // namespace

CommitLinks::CommitLinks(std::string pattern) : pattern_(std::move(pattern)) {
  if (pattern_.empty() || (reporting::is_web_address(pattern_) && pattern_.find("{}") != std::string::npos)) return;
  throw InputError(fmt::format("{}: '{}' must start with http:// or https://, and have {{}} where the commit goes",
                               field_name("commit_url"), pattern_));
}

Dashboard::Span CommitLinks::operator()(const std::string& commit) const {
  // A build with uncommitted changes leads to the commit that it started from.
  constexpr std::string_view kDirty = "-dirty";
  const std::string name =
      percent_encoded(commit.substr(0, commit.size() - (commit.ends_with(kDirty) ? kDirty.size() : 0)));
  std::string url = pattern_;
  for (std::size_t place = 0; (place = url.find("{}", place)) != std::string::npos; place += name.size())
    url.replace(place, 2, name);
  return {short_commit(commit), url};
}

std::string change_size_text(const Timeline& timeline, const Change& change) {
  if (timeline.series.kind == MetricKind::kStatus) return timeline.points[change.to].text;
  if (!(change.before > 0)) return "from 0";
  const double ratio = change.after / change.before;
  if (ratio >= 10) return "×" + significant_digits(ratio, 3);
  if (ratio > 0 && ratio <= 0.1) return "÷" + significant_digits(1 / ratio, 3);
  if (timeline.series.kind == MetricKind::kCount && std::abs(ratio - 1) < 0.001)
    return fmt::format("{:+g}", change.after - change.before);
  return (ratio > 1 ? "+" : "-") + percent_text(std::abs(ratio - 1));
}

Dashboard::Tone tone_of(const Change& change) {
  if (change.shape == Change::kUnconfirmed) return Dashboard::kDoubtful;
  if (change.recovered) return Dashboard::kPlain;
  return change.worse ? Dashboard::kBad : Dashboard::kGood;
}

void add_charts(Dashboard& dashboard, const History& history, const std::vector<Timeline>& timelines,
                const CommitLinks& links) {
  const std::map<std::string, std::size_t> ranks = commit_ranks(history);
  std::map<std::string, std::size_t> earliest;
  for (const Timeline& each : timelines) {
    const std::size_t rank = ranks.at(each.commits.front().commit);
    std::size_t& least = earliest.try_emplace(each.machine, rank).first->second;
    least = std::min(least, rank);
  }
  std::map<std::string, std::pair<std::size_t, AxisPlaces>> axes;
  for (const auto& [machine, first_rank] : earliest) {
    std::map<std::size_t, const History::Entry*> commits;
    for (const History::Entry& entry : history.entries) {
      if (entry.machine == machine && ranks.at(entry.commit) >= first_rank) commits[ranks.at(entry.commit)] = &entry;
    }
    auto& [axis, places] = axes[machine];
    axis = dashboard.axes.size();
    std::vector<Dashboard::Moment>& moments = dashboard.axes.emplace_back();
    for (const auto& [rank, entry] : commits) {
      places[entry->commit] = moments.size();
      moments.push_back({links(entry->commit), format_time(entry->time)});
    }
    dashboard.sources.push_back({{fmt::format("{}: {} from {} to ", machine, counted(moments.size(), "commit"),
                                              format_date(commits.begin()->second->time))},
                                 {format_date(commits.rbegin()->second->time) + ", ending with "},
                                 moments.back().name,
                                 {"."}});
  }
  for (const Timeline& each : timelines) {
    const auto& [axis, places] = axes.at(each.machine);
    dashboard.charts.push_back(chart_of(each, axis, places));
  }
}

}  // namespace beliefbench::tracking
