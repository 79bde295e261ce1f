#include "beliefbench/tracking/history_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/tracking/finding.hpp"
#include "render/escape.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

SheetCell commit_cell(const Timeline::Point& point) {
  return SheetCell::text(point.entry.commit).shown_as(short_commit(point.entry.commit));
}

SheetCell ratio_cell(const Quantity& quantity, double before, double after) {
  if (is_status(quantity) || !(before > 0)) return SheetCell::missing();
  return SheetCell::real(after / before).shown_as(fmt::format("{:+.1f}%", 100 * (after / before - 1)));
}

std::vector<SheetCell> row_about(const Timeline& timeline, std::initializer_list<SheetCell> cells) {
  std::vector row{SheetCell::text(timeline.machine), SheetCell::text(timeline.series.case_name),
                  SheetCell::text(timeline.series.metric)};
  row.insert(row.end(), cells);
  return row;
}

std::vector<SheetCell> change_row(const Timeline& timeline, const Change& change) {
  const Quantity& quantity = timeline.quantity;
  const Timeline::Point& from = timeline.points[change.from];
  const Timeline::Point& to = timeline.points[change.to];
  const Verdict if_worse = is_noisy(quantity) ? Verdict::kSlower : Verdict::kWorse;
  const Verdict if_better = is_noisy(quantity) ? Verdict::kFaster : Verdict::kBetter;
  return row_about(timeline,
                   {SheetCell::text(change.shape_name()), commit_cell(from), commit_cell(to),
                    value_cell(quantity, change.before, from.text), value_cell(quantity, change.after, to.text),
                    ratio_cell(quantity, change.before, change.after),
                    SheetCell::text(verdict_name(!change.excuse.empty() ? Verdict::kSkipped
                                                 : change.worse         ? if_worse
                                                                        : if_better)),
                    SheetCell::boolean(change.is_alarm()), SheetCell::text(timeline.note_on(change))});
}

std::vector<SheetCell> vanished_row(const VanishedCase& gone) {
  const Timeline& timeline = *gone.last_seen;
  const Timeline::Point& last = timeline.points.back();
  const SheetCell vanished = SheetCell::text(verdict_name(Verdict::kVanished));
  return row_about(timeline, {vanished, commit_cell(last), commit_cell(*timeline.missing_from),
                              value_cell(timeline.quantity, last.value, last.text), SheetCell::missing(),
                              SheetCell::missing(), vanished, SheetCell::boolean(false), SheetCell::text(gone.note)});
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
    for (const Timeline::Point& point : timeline.points) {
      sheet.rows.push_back(row_about(timeline, {commit_cell(point), SheetCell::text(format_time(point.entry.time)),
                                                value_cell(timeline.quantity, point.value, point.text),
                                                ratio_cell(timeline.quantity, previous, point.value)}));
      previous = point.value;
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
  sheet.notes = history_summary(timelines).sentences;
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
