#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "tracking/history/presentation.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kMostTrendFigures = 24;
constexpr std::size_t kMostTrendPanels = 2;

/// Lower is more urgent.
int urgency(const Timeline* timeline) {
  if (timeline->has_alarm()) return 0;
  if (!timeline->trend.changes.empty()) return 1;
  return is_noisy(timeline->series.kind) ? 2 : 3;
}

Panel trend_panel(const Timeline& timeline) {
  Panel panel{.x = {"date of the commit"}, .y = {timeline.series.metric}};
  const Unit unit = unit_for(timeline);
  if (!unit.symbol.empty()) panel.y.title += " (" + unit.symbol + ")";
  Curve measured{.name = "measured", .style = Curve::Style::kPoints, .colour = 0};
  Curve fitted{.name = "fitted", .style = Curve::Style::kReference, .colour = 1};
  for (std::size_t index = 0; index < timeline.points.size(); ++index) {
    const auto place = static_cast<double>(index);
    panel.x.ticks.push_back({place, format_date(timeline.commits[index].time)});
    measured.points.push_back({place, timeline.points[index].typical() / unit.size});
    if (!timeline.trend.fitted.empty()) fitted.points.push_back({place, timeline.trend.fitted[index] / unit.size});
  }
  panel.curves.push_back(measured);
  if (!fitted.points.empty()) panel.curves.push_back(fitted);
  for (const Change& change : timeline.trend.changes) {
    const auto mark = [&](std::size_t index) {
      panel.markers.push_back({static_cast<double>(index), short_commit(timeline.commits[index].commit)});
    };
    if (change.shape == Change::kCreep) mark(change.from);
    mark(change.to);
  }
  return panel;
}

Section section_of(const std::vector<Timeline>& timelines) {
  std::vector<const Timeline*> drawn;
  for (const Timeline& timeline : timelines) {
    if (timeline.series.kind != MetricKind::kStatus) drawn.push_back(&timeline);
  }
  std::stable_sort(drawn.begin(), drawn.end(), [](const auto* a, const auto* b) { return urgency(a) < urgency(b); });

  Section section{.title = "Trends", .paragraphs = {joined(history_summary(timelines), " ")}};
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Timeline* timeline : drawn) {
    const auto [place, is_new] = places.try_emplace({timeline->machine, timeline->series.case_id}, places.size());
    if (place->second >= kMostTrendFigures) continue;
    if (is_new) {
      section.figures.push_back({.name = "trend-" + timeline->series.case_name,
                                 .title = timeline->series.case_name,
                                 .caption = fmt::format("On {}.", timeline->machine)});
    }
    std::vector<Panel>& panels = section.figures[place->second].panels;
    if (panels.size() < kMostTrendPanels) panels.push_back(trend_panel(*timeline));
  }
  section.paragraphs.emplace_back(
      "Each point is the median of one commit's repetitions, oldest first. A vertical line marks the commit of a "
      "step, or either end of a creep.");
  if (places.size() > kMostTrendFigures) {
    section.paragraphs.push_back(
        fmt::format("{} of {} cases are drawn, those that changed first. `history report` draws them all.",
                    kMostTrendFigures, places.size()));
  }
  Sheet changes = changes_sheet(timelines);
  changes.title = "Changes";
  changes.notes.clear();
  if (!changes.rows.empty()) section.sheets.push_back(std::move(changes));
  return section;
}

}  // namespace

Section trend_section(const std::filesystem::path& history_file, const HistoryQuery& query) {
  return section_of(analyse_history(read_history(history_file), query));
}

void add_trend_section(Page& page, const std::filesystem::path& history_file, const HistoryQuery& query) {
  const std::vector<Timeline> timelines = analyse_history(read_history(history_file), query);
  if (!history_fails(timelines, true)) {
    page.sections.push_back(section_of(timelines));
    return;
  }
  page.opening.insert(page.opening.begin(),
                      {.title = "The history needs attention", .paragraphs = history_summary(timelines)});
  page.sections.insert(page.sections.begin(), section_of(timelines));
}

}  // namespace beliefbench::tracking
