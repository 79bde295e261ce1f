#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/comparison.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "tracking/history/collection.hpp"
#include "tracking/history/level_verdicts.hpp"
#include "tracking/history/recent_level.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

constexpr std::size_t kUsualBaselineCommits = 100;

/// One machine's recent commits, in the form of a file that was measured there.
struct Baseline {
  Measurements measurements;
  std::map<std::string, std::size_t> places = {};  ///< Of its cases, by id.
  RecentLevels levels = {};
};

std::string machine_to_judge_on(const History& history, const std::string& source, const Measurements& after) {
  std::set<std::string> named;
  for (const MeasuredCase& each : after.cases) named.insert(each.machine);
  std::set<std::string> known;
  for (const History::Entry& entry : history.entries) known.insert(entry.machine);
  if (named.size() == 1 && known.contains(*named.begin())) return *named.begin();
  named.erase("");
  const std::string origin = named.empty()
                                 ? "does not name its machine"
                                 : "was measured on '" + joined({named.begin(), named.end()}, "' and '") + "'";
  throw InputError(fmt::format("{} {}, and {} has the commits of '{}'; say with {} which to judge it against",
                               after.source, origin, source, joined({known.begin(), known.end()}, "' and '"),
                               field_name("machine")));
}

/// Leaves out what had already vanished, but for the cases that `after` brings back.
Baseline baseline_of(const std::vector<Timeline>& timelines, const std::string& source, const Measurements& after,
                     double alpha) {
  std::set<std::string> brought_back;
  for (const MeasuredCase& each : after.cases) brought_back.insert(each.id);
  for (const Timeline& each : timelines) {
    if (!each.missing_from) brought_back.erase(each.series.case_id);
  }
  Baseline baseline{{.origin = after.origin, .source = source}};
  std::vector<MeasuredCase>& cases = baseline.measurements.cases;

  const double level = level_of_each(timelines, alpha);
  for (const Timeline& timeline : timelines) {
    const History::Series& series = timeline.series;
    if (origin_of(series) != after.origin || (timeline.missing_from && !brought_back.contains(series.case_id)))
      continue;
    const auto [place, is_new] = baseline.places.try_emplace(series.case_id, cases.size());
    if (is_new)
      cases.emplace_back(MeasuredCase{series.case_id, series.case_name, timeline.machine}).set_status(status::kOk, "");
    MeasuredCase& measured = cases[place->second];
    Metric metric = timeline.points.back();
    metric.name = series.metric;
    if (is_noisy(series.kind)) {
      metric.samples = (baseline.levels[{series.case_id, series.metric}] = recent_level(timeline, level)).values;
    }
    if (series.kind == MetricKind::kStatus) {
      measured.set_status(metric.text, "");
    } else {
      measured.metrics.push_back(std::move(metric));
    }
  }
  return baseline;
}

/// A history holds the figures that its owner chose, so those are judged. If it has no timing of a case, the usual
/// ones are listed as not judged.
void align_figures(MeasuredCase& before, MeasuredCase& after) {
  before.divides_by_threads = after.divides_by_threads;
  const bool has_timing = std::ranges::any_of(before.metrics, [](const Metric& each) { return is_noisy(each.kind); });
  for (Metric& metric : after.metrics) {
    if (before.find(metric.name) != nullptr) {
      metric.by_default = true;
    } else if (!has_timing && metric.kind == MetricKind::kTime) {
      before.metrics.push_back({metric.name, metric.kind});
    }
  }
  // What the new file lacks must not pass unseen either.
  for (const Metric& metric : before.metrics) {
    if (after.find(metric.name) == nullptr && is_noisy(metric.kind))
      after.metrics.push_back({metric.name, metric.kind});
  }
}

std::string baseline_note(const Baseline& baseline, const History::Entry& newest) {
  std::string note = fmt::format("The old side is the history of {} up to commit {} of {}.", newest.machine,
                                 short_commit(newest.commit), format_date(newest.time));
  std::set<std::size_t> counts;
  for (const auto& [series, recent] : baseline.levels) counts.insert(recent.values.size());
  if (counts.empty()) return note;
  return note + fmt::format(" A timing's old value is from its {}{} since the last step.",
                            counts.size() > 1 ? fmt::format("{} to ", *counts.begin()) : "",
                            counted(*counts.rbegin(), "commit"));
}

}  // namespace

Comparison compare_with_history(const History& history, const std::string& source, const Measurements& after,
                                const Criteria& criteria, const BaselineOptions& options) {
  if (after.cases.empty()) throw InputError(after.source + " has no case to judge");
  // Not inside the braces below: if it throws there, GCC 12 destroys the filter twice.
  const std::string machine = options.machine.empty() ? machine_to_judge_on(history, source, after) : options.machine;
  const HistoryQuery query{.criteria = {.filter = criteria.filter, .alpha = criteria.alpha},
                           .machine = machine,
                           .last = options.last.value_or(kUsualBaselineCommits)};
  const std::vector<Timeline> timelines = collect_timelines(history, query);
  Baseline baseline = baseline_of(timelines, source, after, criteria.alpha);
  Measurements judged = after;
  for (MeasuredCase& each : judged.cases) {
    if (baseline.places.contains(each.id))
      align_figures(baseline.measurements.cases[baseline.places.at(each.id)], each);
  }
  const History::Entry& newest = newest_commit(timelines, machine);
  baseline.measurements.context = {{"toolchain", newest.toolchain}};
  judged.context = {{"toolchain", toolchain_of(after)}};

  Comparison comparison = match_cases(baseline.measurements, judged, criteria);
  judge_against_levels(comparison, baseline.levels);
  comparison.notes.push_back(baseline_note(baseline, newest));
  return comparison;
}

}  // namespace beliefbench::tracking
