#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/comparison_report.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "system/atomic_file.hpp"
#include "text/units.hpp"
#include "tracking/history/dashboard_charts.hpp"
#include "tracking/history/presentation.hpp"

namespace beliefbench::tracking {

namespace {

using reporting::Dashboard;

/// The chart marks them all.
constexpr std::size_t kMostChangesOnCard = 4;

std::string value_text(MetricKind kind, double value, const std::string& text) {
  const Unit unit = unit_for(kind, value);
  if (unit.symbol.empty()) return metric_cell(kind, value, text).shown;
  return significant_digits(value / unit.size, 3) + " " + unit.symbol;
}

std::string last_value_text(const Timeline& timeline) {
  return value_text(timeline.series.kind, timeline.points.back().typical(), timeline.points.back().text);
}

/// A change of status outranks any ratio.
std::pair<bool, double> gravity(const Timeline& timeline, const Change& change) {
  if (timeline.series.kind == MetricKind::kStatus) return {true, std::abs(change.after - change.before)};
  return {false, std::abs(std::log(change.after / change.before))};
}

bool never_changed(const Timeline& timeline) {
  const Metric& last = timeline.points.back();
  return !is_noisy(timeline.series.kind) && std::ranges::all_of(timeline.points, [&](const Metric& each) {
    return each.samples == last.samples && each.text == last.text;
  });
}

/// Makes the parts of the page. A timeline's chart has the timeline's own number.
class CardWriter {
 public:
  CardWriter(const std::vector<Timeline>& timelines, const CommitLinks& links) : timelines_(timelines), links_(links) {}

  /// A card for each series with a change of this tone, the largest first.
  std::vector<Dashboard::Card> changes(Dashboard::Tone tone) const {
    std::multimap<std::pair<bool, double>, Dashboard::Card, std::greater<>> ranked;
    for (const Timeline& timeline : timelines_) {
      std::vector<Change> found = timeline.trend.changes;
      std::erase_if(found, [&](const Change& each) { return tone_of(each) != tone; });
      if (found.empty()) continue;
      std::ranges::stable_sort(found, std::greater<>(), [&](const Change& each) { return gravity(timeline, each); });
      Dashboard::Card card{
          title_of(timeline), change_size_text(timeline, found.front()), tone, {}, {number_of(timeline)}};
      for (const Change& change : std::span(found).first(std::min(found.size(), kMostChangesOnCard)))
        card.lines.push_back(change_line(timeline, change));
      if (found.size() > kMostChangesOnCard)
        card.lines.push_back({{fmt::format("The chart marks {} more.", found.size() - kMostChangesOnCard)}});
      if (timeline.trend.changes.size() > 1 || timeline.missing_from) card.lines.push_back(latest_line(timeline));
      ranked.emplace(gravity(timeline, found.front()), std::move(card));
    }
    std::vector<Dashboard::Card> cards;
    for (auto& [size, card] : ranked) cards.push_back(std::move(card));
    return cards;
  }

  std::vector<Dashboard::Card> vanished() const {
    std::vector<Dashboard::Card> cards;
    for (const VanishedCase& gone : vanished_cases(timelines_)) {
      const Timeline& timeline = *gone.last_seen;
      Dashboard::Line line{{fmt::format("No {} since ", joined(gone.metrics, " or "))}};
      add_commit(line, *timeline.missing_from);
      line.push_back({gone.note.empty() ? "." : "; " + gone.note + "."});
      cards.push_back({title_of(timeline), "vanished", Dashboard::kDoubtful, {line, latest_line(timeline)}});
    }
    return cards;
  }

  /// A card for each case. A figure that never changed is a few words instead of a chart.
  std::vector<Dashboard::Card> cases() const {
    std::vector<Dashboard::Card> cards;
    std::vector<std::vector<std::string>> constants;
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (const Timeline& timeline : timelines_) {
      const auto [place, is_new] = places.try_emplace({timeline.machine, timeline.series.case_id}, cards.size());
      if (is_new) {
        cards.push_back({title_of(timeline)});
        constants.emplace_back();
      }
      Dashboard::Card& card = cards[place->second];
      if (timeline.has_alarm()) card.tone = Dashboard::kBad;
      if (card.badge.empty() && is_noisy(timeline.series.kind))
        card.badge = timeline.missing_from ? "vanished" : last_value_text(timeline);
      if (never_changed(timeline)) {
        constants[place->second].push_back(timeline.series.metric + " " + last_value_text(timeline));
      } else {
        card.charts.push_back(number_of(timeline));
        if (!timeline.trend.spikes.empty()) card.lines.push_back(spikes_line(timeline));
      }
    }
    for (std::size_t index = 0; index < cards.size(); ++index) {
      if (!constants[index].empty())
        cards[index].lines.push_back({{"Never changed: " + joined(constants[index]) + "."}});
    }
    return cards;
  }

 private:
  std::size_t number_of(const Timeline& timeline) const { return &timeline - timelines_.data(); }

  std::string title_of(const Timeline& timeline) const {
    const bool one_machine = timelines_.front().machine == timelines_.back().machine;
    return timeline.series.case_name + (one_machine ? "" : " on " + timeline.machine);
  }

  void add_commit(Dashboard::Line& line, const History::Entry& entry) const {
    line.insert(line.end(), {links_(entry.commit), {" "}, {"(" + format_date(entry.time) + ")", "", true}});
  }

  Dashboard::Line change_line(const Timeline& timeline, const Change& change) const {
    const MetricKind kind = timeline.series.kind;
    const bool creeps = change.shape == Change::kCreep;
    Dashboard::Line line{
        {fmt::format("{} {} from {} to {}{} {} ", timeline.series.metric, creeps ? "crept" : "stepped",
                     value_text(kind, change.before, timeline.points[change.from].text),
                     value_text(kind, change.after, timeline.points[change.to].text),
                     kind == MetricKind::kStatus ? "" : " (" + change_size_text(timeline, change) + ")",
                     creeps ? "between" : "at")}};
    if (creeps) {
      add_commit(line, timeline.commits[change.from]);
      line.push_back({" and "});
    }
    add_commit(line, timeline.commits[change.to]);
    if (!creeps) line.insert(line.end(), {{", after "}, links_(timeline.commits[change.from].commit)});
    const std::string note = change_note(timeline, change);
    line.push_back({note.empty() ? "." : "; " + note + "."});
    return line;
  }

  /// A slowdown that is mended within two commits is never an alarm, and would otherwise go unnamed.
  Dashboard::Line spikes_line(const Timeline& timeline) const {
    const std::vector<std::size_t>& spikes = timeline.trend.spikes;
    const auto named = std::span(spikes).last(std::min(spikes.size(), kMostChangesOnCard));
    Dashboard::Line line{{timeline.series.metric + " was worse, too briefly for an alarm, at "}};
    for (const std::size_t index : named) line.insert(line.end(), {links_(timeline.commits[index].commit), {", "}});
    line.back() = {named.size() == spikes.size() ? "." : fmt::format(" and {} before.", spikes.size() - named.size())};
    return line;
  }

  Dashboard::Line latest_line(const Timeline& timeline) const {
    Dashboard::Line line{{fmt::format("The last {} was {}, at ", timeline.series.metric, last_value_text(timeline))}};
    add_commit(line, timeline.commits.back());
    line.push_back({"."});
    return line;
  }

  const std::vector<Timeline>& timelines_;
  const CommitLinks& links_;
};

Dashboard dashboard_of(const History& history, const HistoryQuery& query, const DashboardOptions& options) {
  const CommitLinks links(options.commit_url);
  const std::vector<Timeline> timelines = analyse_history(history, query);
  Dashboard dashboard{.title = options.title, .summary = history_summary(timelines)};
  dashboard.tone = history_fails(timelines)                           ? Dashboard::kBad
                   : dashboard.summary.front().starts_with(kAllClear) ? Dashboard::kGood
                                                                      : Dashboard::kDoubtful;
  add_charts(dashboard, history, timelines, links);
  dashboard.sources.push_back(
      {{fmt::format("The threshold is {:g}%{}. Dates are in UTC.", 100 * query.criteria.default_threshold,
                    query.criteria.thresholds.empty() ? "" : ", or that set for the case")}});
  if (!query.criteria.filter.text().empty())
    dashboard.sources.back().push_back(
        {fmt::format(" Only cases that match {} are shown.", query.criteria.filter.text())});
  if (!query.since.empty())
    dashboard.sources.back().insert(dashboard.sources.back().end(),
                                    {{" Changes up to "}, links(query.since), {" are accepted."}});

  const CardWriter writer(timelines, links);
  dashboard.parts = {
      {"Alarms", "Changes for the worse that still stand, worst first.", writer.changes(Dashboard::kBad)},
      {"Unconfirmed", "The newest commits are worse, but too few to tell from a spike.",
       writer.changes(Dashboard::kDoubtful)},
      {"Improvements", "Changes for the better, largest first.", writer.changes(Dashboard::kGood)},
      {"Vanished", "Cases that the newest commit did not measure.", writer.vanished()},
      {"Every series",
       "A point is one commit's median, and the solid line is the fitted level. A dashed line marks a step, and a band "
       "a "
       "creep. Point at a chart, or use the arrow keys, to read its values.",
       writer.cases()}};
  std::erase_if(dashboard.parts, [](const Dashboard::Part& part) { return part.cards.empty(); });
  // Charts that no card shows keep their numbers, but not their values.
  for (std::size_t index = 0; index < timelines.size(); ++index) {
    if (never_changed(timelines[index])) dashboard.charts[index] = {};
  }
  return dashboard;
}

}  // namespace

std::string history_dashboard(const History& history, const HistoryQuery& query, const DashboardOptions& options) {
  return render_dashboard(dashboard_of(history, query, options));
}

std::vector<std::string> write_history_dashboard(const std::filesystem::path& history_file,
                                                 const std::filesystem::path& out, const HistoryQuery& query,
                                                 const DashboardOptions& options) {
  check_output(out, page_format(), {history_file});
  const Dashboard dashboard = dashboard_of(read_history(history_file), query, options);
  write_text_file(out, render_dashboard(dashboard));
  return dashboard.summary;
}

}  // namespace beliefbench::tracking
