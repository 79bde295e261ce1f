#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "beliefbench/tracking/history_report.hpp"
#include "tracking/history/recent_level.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kUsualBaselineCommits = 100;

std::string machine_to_judge_on(const History& history, const std::string& source, const Measurements& after) {
  std::set<std::string> named;
  for (const MeasuredCase& each : after.cases) named.insert(each.machine);
  std::set<std::string> known;
  for (const History::Entry& entry : history.entries) known.insert(entry.machine);
  if (named.size() == 1 && known.contains(*named.begin())) return *named.begin();
  named.erase("");
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> shown(known.begin(), known.end());
  shown.resize(std::min(shown.size(), kMostNamed));
  throw InputError(fmt::format(
      "{0} {1}, and {2} has the commits of '{3}'{4}; say with {5} which to judge it against. If only the host's name "
      "changes, add all commits with one {5}",
      after.source,
      named.empty() ? "does not name its machine" : fmt::format("was measured on '{}'", fmt::join(named, "' and '")),
      source, fmt::join(shown, "' and '"),
      known.size() > shown.size() ? fmt::format(" and {} more", known.size() - shown.size()) : "",
      field_name("machine")));
}

/// How the newest commit was built and measured. A commit may have been added from several files.
Measurements circumstances_of(const History& history, const History::Entry& newest) {
  Measurements all{.commit = newest.commit, .toolchain = newest.toolchain};
  const auto entry = std::find_if(history.entries.rbegin(), history.entries.rend(), [&](const History::Entry& each) {
    return each.commit == newest.commit && each.machine == newest.machine && each.source == newest.source;
  });
  if (entry == history.entries.rend()) return all;
  const nlohmann::json context = nlohmann::json::parse(entry->context, nullptr, false);
  for (const auto& item : context.items()) {
    if (item.value().is_string()) all.context[item.key()] = item.value().get<std::string>();
  }
  all.megahertz = entry->megahertz;
  return all;
}

/// Leaves out other formats, and what had already vanished, but for the cases that the file brings back.
void keep_relevant(std::vector<Timeline>& timelines, const Measurements& after) {
  std::erase_if(timelines, [&](const Timeline& each) { return each.series.format != after.format; });
  std::set<std::string> returned;
  for (const MeasuredCase& each : after.cases) returned.insert(each.id);
  for (const Timeline& each : timelines) {
    if (!each.missing_from) returned.erase(each.series.case_id);
  }
  std::erase_if(timelines,
                [&](const auto& each) { return each.missing_from && !returned.contains(each.series.case_id); });
}

/// The history as the cases of a file. It holds the figures that its owner chose, so all of those are judged.
std::vector<MeasuredCase> baseline_cases(const std::vector<Timeline>& timelines, const Measurements& after) {
  std::vector<MeasuredCase> cases;
  std::map<std::string, std::size_t> places;
  for (const Timeline& timeline : timelines) {
    const History::Series& series = timeline.series;
    if (places.try_emplace(series.case_id, cases.size()).second)
      cases.push_back({series.case_id, series.case_name, timeline.machine});
    std::vector<Metric>& metrics = cases[places.at(series.case_id)].metrics;
    const Timeline::Point& last = timeline.points.back();
    Metric& metric = is_status(timeline.quantity) ? metrics.front() : metrics.emplace_back();
    metric = {series.metric, timeline.quantity, Metric::kEverywhere, {last.value}, {}, last.bound, last.text};
    if (is_noisy(metric.quantity)) metric.samples = values_since_step(timeline);
  }
  // If it has no timing of a case, the usual ones are listed as not judged.
  for (const MeasuredCase& each : after.cases) {
    MeasuredCase* before = places.contains(each.id) ? &cases[places.at(each.id)] : nullptr;
    if (before == nullptr || std::ranges::any_of(before->metrics, is_noisy, &Metric::quantity)) continue;
    for (const Metric& metric : each.metrics) {
      if (is_noisy(metric.quantity) && metric.use == Metric::kEverywhere && before->find(metric.name) == nullptr)
        before->metrics.push_back({metric.name, metric.quantity});
    }
  }
  return cases;
}

}  // namespace

Comparison compare_with_history(const History& history, const std::string& source, const Measurements& after,
                                const Criteria& criteria, const BaselineOptions& options) {
  if (after.cases.empty()) throw InputError(after.source + " has no case to judge");
  // Not inside the braces below: if it throws there, GCC 12 destroys the criteria twice.
  const std::string machine = options.machine.empty() ? machine_to_judge_on(history, source, after) : options.machine;
  const HistoryQuery query{.criteria = {.alpha = criteria.alpha},
                           .machine = machine,
                           .last = options.last.value_or(kUsualBaselineCommits),
                           .base = options.base,
                           .raw_clocks = true};
  std::vector<Timeline> timelines = analyse_history(history, query);
  keep_relevant(timelines, after);
  std::set<std::size_t> lengths;
  Timeline::Point newest;
  for (const Timeline& each : timelines) {
    if (each.points.back().rank >= newest.rank) newest = each.points.back();
    if (is_noisy(each.quantity) && each.series.on_request == 0) lengths.insert(values_since_step(each).size());
  }
  Measurements before = circumstances_of(history, newest.entry);
  before.format = after.format;
  before.source = source;
  before.cases = baseline_cases(timelines, after);
  Comparison comparison = match_cases(before, after, criteria);
  judge_against_levels(comparison, timelines, criteria.metrics.empty());
  // A history that keeps no timings was never meant to judge them, so it is not blind for lack of them.
  for (Finding& each : comparison.findings) each.is_listed &= !lengths.empty() || !is_noisy(each.after.quantity);
  std::string& note =
      comparison.notes.emplace_back(fmt::format("The old side is the history of {} up to commit {} of {}.", machine,
                                                short_commit(before.commit), format_date(newest.entry.time)));
  if (!lengths.empty()) {
    note += fmt::format(" A timing's old value is from its {}{} since the last step.",
                        lengths.size() > 1 ? fmt::format("{} to ", *lengths.begin()) : "",
                        counted(*lengths.rbegin(), "commit"));
  }
  return comparison;
}

}  // namespace beliefbench::tracking
