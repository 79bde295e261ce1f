#include "beliefbench/tracking/history_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "beliefbench/tracking/comparison_report.hpp"
#include "beliefbench/tracking/finding.hpp"

namespace beliefbench::tracking {
namespace {

SheetCell commit_cell(const History::Entry& entry) {
  return SheetCell::text(entry.commit).shown_as(short_commit(entry.commit));
}

SheetCell ratio_cell(MetricKind kind, double before, double after) {
  if (kind == MetricKind::kStatus || !(before > 0)) return SheetCell::missing();
  return SheetCell::real(after / before).shown_as(fmt::format("{:+.1f}%", 100 * (after / before - 1)));
}

std::string change_note(const Timeline& timeline, const Change& change) {
  if (change.recovered) return "since recovered";
  if (change.shape == Change::kUnconfirmed) return fmt::format("counts once {} commits show it", kFewestInLevel);
  const std::string& toolchain = timeline.commits[change.to].toolchain;
  return timeline.commits[change.from].toolchain == toolchain ? "" : "now built with " + toolchain;
}

std::vector<SheetCell> change_row(const Timeline& timeline, const Change& change) {
  constexpr std::array kShapes{"step", "creep", "unconfirmed"};
  const MetricKind kind = timeline.series.kind;
  const Verdict if_worse = is_noisy(kind) ? Verdict::kSlower : Verdict::kWorse;
  const Verdict if_better = is_noisy(kind) ? Verdict::kFaster : Verdict::kBetter;
  return {SheetCell::text(timeline.machine),
          SheetCell::text(timeline.series.case_name),
          SheetCell::text(timeline.series.metric),
          SheetCell::text(kShapes.at(change.shape)),
          commit_cell(timeline.commits[change.from]),
          commit_cell(timeline.commits[change.to]),
          metric_cell(kind, change.before, timeline.points[change.from].text),
          metric_cell(kind, change.after, timeline.points[change.to].text),
          ratio_cell(kind, change.before, change.after),
          SheetCell::text(verdict_name(change.worse ? if_worse : if_better)),
          SheetCell::boolean(change.is_alarm()),
          SheetCell::text(change_note(timeline, change))};
}

}  // namespace

std::string short_commit(const std::string& commit) {
  constexpr std::size_t kShown = 10;
  const std::size_t hash_end = std::min(commit.find_first_not_of("0123456789abcdef"), commit.size());
  return hash_end >= 40 ? commit.substr(0, kShown) + commit.substr(hash_end) : commit;
}

Sheet values_sheet(const std::vector<Timeline>& timelines) {
  Sheet sheet{.columns = {{"machine"}, {"case"}, {"metric"}, {"commit"}, {"time"}, {"value"}, {"ratio", "change"}}};
  for (const Timeline& timeline : timelines) {
    if (!sheet.rows.empty()) sheet.breaks.insert(sheet.rows.size());
    double previous = kUnknown;
    for (std::size_t index = 0; index < timeline.points.size(); ++index) {
      const Metric& point = timeline.points[index];
      sheet.rows.push_back({SheetCell::text(timeline.machine), SheetCell::text(timeline.series.case_name),
                            SheetCell::text(timeline.series.metric), commit_cell(timeline.commits[index]),
                            SheetCell::text(format_time(timeline.commits[index].time)),
                            metric_cell(point.kind, point.typical(), point.text),
                            ratio_cell(point.kind, previous, point.typical())});
      previous = point.typical();
    }
  }
  return sheet;
}

Sheet changes_sheet(const std::vector<Timeline>& timelines) {
  Sheet sheet{.columns = {{"machine"},
                          {"case"},
                          {"metric"},
                          {"shape"},
                          {"last_before", "after"},
                          {"commit", "by commit"},
                          {"old"},
                          {"new"},
                          {"ratio", "change"},
                          {"verdict"},
                          {"alarm"},
                          {"note"}}};
  std::size_t alarms = 0;
  std::size_t too_short = 0;
  for (const Timeline& timeline : timelines) {
    if (is_noisy(timeline.series.kind) && timeline.trend.fitted.empty()) ++too_short;
    for (const Change& change : timeline.trend.changes) {
      const std::size_t place = change.is_alarm() ? alarms++ : sheet.rows.size();
      sheet.rows.insert(sheet.rows.begin() + place, change_row(timeline, change));
    }
  }
  sheet.notes.push_back(fmt::format(
      "{} in {} series.", alarms == 0 ? "No alarm" : fmt::format("{} alarm{}", alarms, alarms == 1 ? "" : "s"),
      timelines.size()));
  if (too_short > 0) {
    sheet.notes.push_back(
        fmt::format("{} series of timings cannot be judged yet: each needs {} commits.", too_short, kFewestForTrend));
  }
  return sheet;
}

}  // namespace beliefbench::tracking
