#include "beliefbench/tracking/history_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/tracking/comparison_report.hpp"
#include "beliefbench/tracking/finding.hpp"
#include "render/escape.hpp"
#include "tracking/history/presentation.hpp"

namespace beliefbench::tracking {
namespace {

SheetCell commit_cell(const History::Entry& entry) {
  return SheetCell::text(entry.commit).shown_as(short_commit(entry.commit));
}

SheetCell ratio_cell(MetricKind kind, double before, double after) {
  if (kind == MetricKind::kStatus || !(before > 0)) return SheetCell::missing();
  return SheetCell::real(after / before).shown_as(fmt::format("{:+.1f}%", 100 * (after / before - 1)));
}

std::vector<SheetCell> change_row(const Timeline& timeline, const Change& change) {
  const MetricKind kind = timeline.series.kind;
  const Verdict if_worse = is_noisy(kind) ? Verdict::kSlower : Verdict::kWorse;
  const Verdict if_better = is_noisy(kind) ? Verdict::kFaster : Verdict::kBetter;
  return {SheetCell::text(timeline.machine),
          SheetCell::text(timeline.series.case_name),
          SheetCell::text(timeline.series.metric),
          SheetCell::text(shape_name(change.shape)),
          commit_cell(timeline.commits[change.from]),
          commit_cell(timeline.commits[change.to]),
          metric_cell(kind, change.before, timeline.points[change.from].text),
          metric_cell(kind, change.after, timeline.points[change.to].text),
          ratio_cell(kind, change.before, change.after),
          SheetCell::text(verdict_name(change.worse ? if_worse : if_better)),
          SheetCell::boolean(change.is_alarm()),
          SheetCell::text(change_note(timeline, change))};
}

std::vector<SheetCell> vanished_row(const VanishedCase& gone) {
  const Timeline& timeline = *gone.last_seen;
  const Metric& last = timeline.points.back();
  return {SheetCell::text(timeline.machine),
          SheetCell::text(timeline.series.case_name),
          SheetCell::text(timeline.series.metric),
          SheetCell::text(verdict_name(Verdict::kVanished)),
          commit_cell(timeline.commits.back()),
          commit_cell(*timeline.missing_from),
          metric_cell(last.kind, last.typical(), last.text),
          SheetCell::missing(),
          SheetCell::missing(),
          SheetCell::text(verdict_name(Verdict::kVanished)),
          SheetCell::boolean(false),
          SheetCell::text(gone.note)};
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
  const auto add_changes = [&](bool alarms) {
    for (const Timeline& timeline : timelines) {
      for (const Change& change : timeline.trend.changes) {
        if (change.is_alarm() == alarms) sheet.rows.push_back(change_row(timeline, change));
      }
    }
  };
  add_changes(true);
  for (const VanishedCase& gone : vanished_cases(timelines)) sheet.rows.push_back(vanished_row(gone));
  add_changes(false);
  sheet.notes = history_summary(timelines);
  return sheet;
}

std::string render_changes(const std::vector<Timeline>& timelines, Format format) {
  Sheet changes = changes_sheet(timelines);
  if (format != Format::kText && format != Format::kMarkdown) return render(changes, format);
  if (changes.rows.empty()) {
    std::string text;
    for (const std::string& note : changes.notes)
      text += (format == Format::kText ? printable(note) : escape_markdown(note)) + "\n";
    return text;
  }
  // A machine's name is long, and the same in every row of most histories.
  if (timelines.front().machine == timelines.back().machine) {
    changes.title = "On " + timelines.front().machine;
    changes.columns.erase(changes.columns.begin());
    for (std::vector<SheetCell>& row : changes.rows) row.erase(row.begin());
  }
  return render(changes, format);
}

}  // namespace beliefbench::tracking
