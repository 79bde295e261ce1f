#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "render/escape.hpp"
#include "system/atomic_file.hpp"
#include "tracking/history/dashboard_charts.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

/// The charts mark them all.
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

/// The series of one case on one machine.
struct TrackedCase {
  std::vector<const Timeline*> series = {};
  std::string title = {};
  std::string address = {};
};

/// A link goes by names, so that it holds for tomorrow's page too. Where a workload changed, the newest keeps the name.
std::vector<TrackedCase> tracked_cases(const std::vector<Timeline>& timelines) {
  std::vector<TrackedCase> cases;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Timeline& timeline : timelines) {
    const auto [place, is_new] = places.try_emplace({timeline.machine, timeline.series.case_id}, cases.size());
    (is_new ? cases.emplace_back() : cases[place->second]).series.push_back(&timeline);
  }
  std::map<std::string, int> uses;
  for (auto each = cases.rbegin(); each != cases.rend(); ++each) {
    const Timeline& first = *each->series.front();
    each->title = first.series.case_name;
    each->address = "case=" + percent_encoded(printable(each->title), "-_/:");
    if (timelines.front().machine != timelines.back().machine) {
      each->title += " on " + first.machine;
      each->address += "&machine=" + percent_encoded(printable(first.machine), "-_");
    }
    if (const int newer = uses[each->address]++; newer > 0) each->address += fmt::format("&older={}", newer);
  }
  return cases;
}

/// Makes the parts of the page, in each of which a case has at most one card. A timeline's chart has the timeline's
/// own number.
struct CardWriter {
  using Changes = std::multimap<std::pair<bool, double>, std::pair<const Timeline*, const Change*>, std::greater<>>;

  /// The gravest first.
  static Changes changes_of(const TrackedCase& tracked, Dashboard::Tone tone) {
    Changes found;
    for (const Timeline* timeline : tracked.series) {
      for (const Change& change : timeline->trend.changes)
        if (tone_of(change) == tone) found.emplace(gravity(*timeline, change), std::pair(timeline, &change));
    }
    return found;
  }

  /// It opens with these changes.
  Dashboard::Card card_of(const TrackedCase& tracked, const Changes& changes = {}) const {
    Dashboard::Card card{.title = tracked.title, .address = tracked.address};
    for (const auto& [size, found] : changes) {
      card.tone = tone_of(*found.second);
      if (card.lines.size() < kMostChangesOnCard) card.lines.push_back(change_line(*found.first, *found.second));
    }
    if (changes.size() > kMostChangesOnCard)
      card.lines.push_back(html(fmt::format("The charts mark {} more.", changes.size() - kMostChangesOnCard)));
    return card;
  }

  std::vector<Dashboard::Card> changed(Dashboard::Tone tone) const {
    std::multimap<std::pair<bool, double>, Dashboard::Card, std::greater<>> ranked;
    for (const TrackedCase& tracked : cases) {
      const Changes changes = changes_of(tracked, tone);
      if (changes.empty()) continue;
      Dashboard::Card& card = ranked.emplace(changes.begin()->first, card_of(tracked, changes))->second;
      for (const auto& [size, found] : changes) {
        const Timeline& timeline = *found.first;
        if (card.charts.empty()) card.badge = change_size_text(timeline, *found.second);
        if (std::ranges::count(card.charts, number_of(timeline)) > 0) continue;
        card.charts.push_back(number_of(timeline));
        if (timeline.trend.changes.size() > 1 || timeline.missing_from) card.lines.push_back(latest_line(timeline));
      }
    }
    std::vector<Dashboard::Card> cards;
    for (auto& [size, card] : ranked) cards.push_back(std::move(card));
    return cards;
  }

  std::vector<Dashboard::Card> vanished() const {
    std::map<const Timeline*, const TrackedCase*> owners;
    for (const TrackedCase& tracked : cases) {
      for (const Timeline* timeline : tracked.series) owners[timeline] = &tracked;
    }
    std::vector<Dashboard::Card> cards;
    for (const auto& [timeline, metrics, note] : vanished_cases(timelines)) {
      Dashboard::Card& card = cards.emplace_back(card_of(*owners.at(timeline)));
      card.badge = "vanished";
      card.tone = Dashboard::kDoubtful;
      card.lines = {html("No ", joined(metrics, " or "), " since ", dated(*timeline->missing_from), ending(note)),
                    latest_line(*timeline)};
    }
    return cards;
  }

  /// A figure that never changed is a few words under the charts, and a status that was always good is not worth them.
  std::vector<Dashboard::Card> all() const {
    std::vector<Dashboard::Card> cards;
    for (const TrackedCase& tracked : cases) {
      Changes changes;
      for (const auto tone : {Dashboard::kBad, Dashboard::kDoubtful, Dashboard::kPlain, Dashboard::kGood})
        if (changes.empty()) changes = changes_of(tracked, tone);
      Dashboard::Card& card = cards.emplace_back(card_of(tracked, changes));
      const Timeline& chief = *std::ranges::min(tracked.series, {}, [](const Timeline* each) {
        return std::tuple(is_status(each->quantity), each->missing_from.has_value(), !is_noisy(each->quantity));
      });
      card.badge = chief.missing_from ? "vanished" : last_value_text(chief);
      std::vector<std::string> constants;
      for (const Timeline* timeline : tracked.series) {
        if (!timeline->trend.spikes.empty()) card.lines.push_back(spikes_line(*timeline));
        if (!never_changed(*timeline)) {
          card.charts.push_back(number_of(*timeline));
        } else if (!is_status(timeline->quantity) || timeline->points.back().value > 0) {
          constants.push_back(timeline->series.metric + " " + last_value_text(*timeline));
        }
      }
      if (!constants.empty()) card.footnote = "Never changed: " + joined(constants) + ".";
    }
    return cards;
  }

  std::size_t number_of(const Timeline& timeline) const { return &timeline - timelines.data(); }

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
  std::vector<TrackedCase> cases = tracked_cases(timelines);
};

std::string thresholds_text(const std::vector<Timeline>& timelines, const Criteria& criteria) {
  const double usual = criteria.threshold("", "", {});
  std::set<std::string> others;
  for (const Timeline& each : timelines) {
    const double own = criteria.threshold("", each.series.metric, each.quantity);
    if (own != usual) others.insert(fmt::format(", {:g}% for {}", 100 * own, each.series.metric));
  }
  return fmt::format("The threshold is {:g}%{}", 100 * usual, fmt::join(others, ""));
}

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
      html(thresholds_text(timelines, criteria), criteria.thresholds.empty() ? "" : ", or that set for the case",
           ". Dates are in UTC.",
           criteria.filter.text().empty() ? "" : " Only cases that match " + criteria.filter.text() + " are shown.",
           query.since.empty() ? Html() : html(" Changes up to ", writer.linked(query.since), " are accepted.")));
  dashboard.parts = {
      {"Alarms", "Changes for the worse that still stand, worst first.", writer.changed(Dashboard::kBad)},
      {"Unconfirmed", "The newest commits are worse, but too few to tell from a spike.",
       writer.changed(Dashboard::kDoubtful)},
      {"Improvements", "Changes for the better, largest first.", writer.changed(Dashboard::kGood)},
      {"Vanished", "Cases that the newest commit did not measure.", writer.vanished()},
      {"Every series",
       "A point is one commit's median, and the solid line is the fitted level. A dashed line marks a step, and a band "
       "a creep. Point at a chart, or use the arrow keys, to read its values.",
       writer.all()}};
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
