#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "system/atomic_file.hpp"
#include "tracking/history/dashboard_charts.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

/// The chart marks them all.
constexpr std::size_t kMostChangesOnCard = 4;

std::string last_value_text(const Timeline& timeline) {
  return value_cell(timeline.quantity, timeline.points.back().value, timeline.points.back().text).shown;
}

/// A change of status outranks any ratio, and a change of sign counts as the largest ratio.
std::pair<bool, double> gravity(const Timeline& timeline, const Change& change) {
  if (is_status(timeline.quantity)) return {true, std::abs(change.after - change.before)};
  return {false, std::fmin(std::abs(std::log(change.after / change.before)), HUGE_VAL)};
}

std::string ending(const std::string& note) {
  return note.empty() ? "." : "; " + note + ".";
}

/// Makes the parts of the page. A timeline's chart has the timeline's own number.
struct CardWriter {
  /// A card for each series with a change of this tone, the largest first.
  std::vector<Dashboard::Card> changes(Dashboard::Tone tone) const {
    std::multimap<std::pair<bool, double>, Dashboard::Card, std::greater<>> ranked;
    for (const Timeline& timeline : timelines) {
      std::vector<Change> found = timeline.trend.changes;
      std::erase_if(found, [&](const Change& each) { return tone_of(each) != tone; });
      if (found.empty()) continue;
      std::ranges::stable_sort(found, std::greater<>(), [&](const Change& each) { return gravity(timeline, each); });
      Dashboard::Card card{title_of(timeline), change_size_text(timeline, found[0]), tone, {}, {number_of(timeline)}};
      for (const Change& change : std::span(found).first(std::min(found.size(), kMostChangesOnCard)))
        card.lines.push_back(change_line(timeline, change));
      if (found.size() > kMostChangesOnCard)
        card.lines.push_back(html(fmt::format("The chart marks {} more.", found.size() - kMostChangesOnCard)));
      if (timeline.trend.changes.size() > 1 || timeline.missing_from) card.lines.push_back(latest_line(timeline));
      ranked.emplace(gravity(timeline, found[0]), std::move(card));
    }
    std::vector<Dashboard::Card> cards;
    for (auto& [size, card] : ranked) cards.push_back(std::move(card));
    return cards;
  }

  std::vector<Dashboard::Card> vanished() const {
    std::vector<Dashboard::Card> cards;
    for (const auto& [timeline, metrics, note] : vanished_cases(timelines)) {
      const Html line = html("No ", joined(metrics, " or "), " since ", dated(*timeline->missing_from), ending(note));
      cards.push_back({title_of(*timeline), "vanished", Dashboard::kDoubtful, {line, latest_line(*timeline)}});
    }
    return cards;
  }

  /// A card for each case. A figure that never changed is a few words instead of a chart.
  std::vector<Dashboard::Card> cases() const {
    std::vector<Dashboard::Card> cards;
    std::map<std::size_t, std::vector<std::string>> constants;
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (const Timeline& timeline : timelines) {
      const std::size_t place =
          places.try_emplace({timeline.machine, timeline.series.case_id}, cards.size()).first->second;
      Dashboard::Card& card =
          place < cards.size() ? cards[place] : cards.emplace_back(Dashboard::Card{title_of(timeline)});
      if (timeline.has_alarm()) card.tone = Dashboard::kBad;
      if (card.badge.empty() && is_noisy(timeline.quantity))
        card.badge = timeline.missing_from ? "vanished" : last_value_text(timeline);
      if (!timeline.trend.spikes.empty()) card.lines.push_back(spikes_line(timeline));
      if (never_changed(timeline)) {
        constants[place].push_back(timeline.series.metric + " " + last_value_text(timeline));
      } else {
        card.charts.push_back(number_of(timeline));
      }
    }
    for (const auto& [place, words] : constants)
      cards[place].lines.push_back(html("Never changed: ", joined(words), "."));
    return cards;
  }

  std::size_t number_of(const Timeline& timeline) const { return &timeline - timelines.data(); }

  std::string title_of(const Timeline& timeline) const {
    const bool one_machine = timelines.front().machine == timelines.back().machine;
    return timeline.series.case_name + (one_machine ? "" : " on " + timeline.machine);
  }

  Html linked(const std::string& commit) const { return html_link(short_commit(commit), commit_address(url, commit)); }

  Html dated(const Timeline::Point& point) const {
    return html(linked(point.entry.commit), " ", unbroken("(" + format_date(point.entry.time) + ")"));
  }

  Html change_line(const Timeline& timeline, const Change& change) const {
    const Timeline::Point& from = timeline.points[change.from];
    const Timeline::Point& to = timeline.points[change.to];
    const Html size = html(" from ", value_cell(timeline.quantity, change.before, from.text).shown, " to ",
                           value_cell(timeline.quantity, change.after, to.text).shown,
                           is_status(timeline.quantity) ? "" : " (" + change_size_text(timeline, change) + ")");
    const Html how = change.shape == Change::kCreep
                         ? html(" crept", size, " between ", dated(from), " and ", dated(to))
                         : html(" stepped", size, " at ", dated(to), ", after ", linked(from.entry.commit));
    return html(timeline.series.metric, how, ending(timeline.note_on(change)));
  }

  /// A slowdown that is mended within two commits is never an alarm, and would otherwise go unnamed.
  Html spikes_line(const Timeline& timeline) const {
    const std::vector<std::size_t>& spikes = timeline.trend.spikes;
    const std::size_t unnamed = spikes.size() - std::min(spikes.size(), kMostChangesOnCard);
    Html line = html(timeline.series.metric, " was worse, too briefly for an alarm, at ");
    for (std::size_t index = unnamed; index < spikes.size(); ++index)
      line = html(line, index > unnamed ? ", " : "", linked(timeline.points[spikes[index]].entry.commit));
    return html(line, unnamed == 0 ? "." : fmt::format(" and {} before.", unnamed));
  }

  Html latest_line(const Timeline& timeline) const {
    return html("The last ", timeline.series.metric, " was ", last_value_text(timeline), ", at ",
                dated(timeline.points.back()), ".");
  }

  const std::vector<Timeline>& timelines;
  const std::string& url;
};

Dashboard dashboard_of(const std::vector<Timeline>& timelines, const HistoryQuery& query,
                       const DashboardOptions& options) {
  const std::string& url = options.commit_url;
  if (!url.empty() && !(is_web_address(url) && url.find("{}") != std::string::npos)) {
    throw InputError(fmt::format("{}: '{}' must start with http:// or https://, and have {{}} where the commit goes",
                                 field_name("commit_url"), url));
  }
  const HistorySummary summary = history_summary(timelines);
  const Dashboard::Tone unless_alarmed = summary.is_all_clear ? Dashboard::kGood : Dashboard::kDoubtful;
  Dashboard dashboard{options.title, history_fails(timelines) ? Dashboard::kBad : unless_alarmed, summary.sentences};
  add_charts(dashboard, timelines, url);
  const CardWriter writer{timelines, url};
  const Criteria& criteria = query.criteria;
  dashboard.sources.push_back(
      html(fmt::format("The threshold is {:g}%", 100 * criteria.threshold("", "", {})),
           criteria.thresholds.empty() ? "" : ", or that set for the case", ". Dates are in UTC.",
           criteria.filter.text().empty() ? "" : " Only cases that match " + criteria.filter.text() + " are shown.",
           query.since.empty() ? Html() : html(" Changes up to ", writer.linked(query.since), " are accepted.")));
  dashboard.parts = {
      {"Alarms", "Changes for the worse that still stand, worst first.", writer.changes(Dashboard::kBad)},
      {"Unconfirmed", "The newest commits are worse, but too few to tell from a spike.",
       writer.changes(Dashboard::kDoubtful)},
      {"Improvements", "Changes for the better, largest first.", writer.changes(Dashboard::kGood)},
      {"Vanished", "Cases that the newest commit did not measure.", writer.vanished()},
      {"Every series",
       "A point is one commit's median, and the solid line is the fitted level. A dashed line marks a step, and a band "
       "a creep. Point at a chart, or use the arrow keys, to read its values.",
       writer.cases()}};
  std::erase_if(dashboard.parts, [](const Dashboard::Part& part) { return part.cards.empty(); });
  return dashboard;
}

}  // namespace

std::vector<std::string> write_history_dashboard(const std::filesystem::path& history_file,
                                                 const std::filesystem::path& out, const HistoryQuery& query,
                                                 const DashboardOptions& options) {
  check_output(out, page_format(), {history_file});
  const Dashboard dashboard = dashboard_of(analyse_history(read_history(history_file), query), query, options);
  write_text_file(out, render_dashboard(dashboard));
  return dashboard.summary;
}

void add_trend_section(Page& page, const std::filesystem::path& history_file, const HistoryQuery& query) {
  const std::vector<Timeline> timelines = analyse_history(read_history(history_file), query);
  const Dashboard dashboard = dashboard_of(timelines, query, {});
  const bool is_urgent = history_fails(timelines, true);
  if (is_urgent) page.opening.insert(page.opening.begin(), Section{"The history needs attention", dashboard.summary});
  page.sections.insert(is_urgent ? page.sections.begin() : page.sections.end(),
                       Section{.title = "Trends", .inner_page = render_dashboard(dashboard)});
}

}  // namespace beliefbench::tracking
