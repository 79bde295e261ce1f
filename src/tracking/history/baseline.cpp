#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/model/text.hpp"
#include "beliefbench/tracking/comparison.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "tracking/history/collection.hpp"
#include "tracking/history/recent_level.hpp"
#include "tracking/significance.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

constexpr std::size_t kUsualBaselineCommits = 100;

/// One machine's recent commits, in the form of a file that was measured there.
struct Baseline {
  Measurements measurements;
  std::map<std::pair<std::string, std::string>, RecentLevel> levels = {};  ///< By case and figure.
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

/// Leaves out the cases that had already vanished, unless `after` has them again.
Baseline baseline_of(const std::vector<Timeline>& timelines, const std::string& source, const Measurements& after,
                     double alpha) {
  std::set<std::string> wanted;
  for (const MeasuredCase& each : after.cases) wanted.insert(each.id);
  for (const Timeline& each : timelines) {
    if (!each.missing_from && origin_of(each.series) == after.origin) wanted.insert(each.series.case_id);
  }
  Baseline baseline{{.origin = after.origin, .source = source}};
  std::vector<MeasuredCase>& cases = baseline.measurements.cases;
  std::map<std::string, std::size_t> places;
  const double level = level_of_each(timelines, alpha);
  for (const Timeline& timeline : timelines) {
    const History::Series& series = timeline.series;
    if (!wanted.contains(series.case_id)) continue;
    const auto [place, is_new] = places.try_emplace(series.case_id, cases.size());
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

/// The new value is one more commit, so it has the noise of one however many repetitions it has, or its own if that
/// is larger.
LogRatio log_ratio_to_level(const Finding& finding, const RecentLevel& recent) {
  const LogRatio own = independent_log_ratio({.samples = {1, 1}}, finding.after);
  const double estimate = own.estimate - std::log(central_value(finding.before));
  if (std::isnan(recent.noise)) return {estimate};
  const double level_error = recent.noise / std::sqrt(static_cast<double>(recent.values.size()));
  return {estimate, std::hypot(std::fmax(recent.noise, own.standard_error), level_error), recent.freedom};
}

/// Why the verdict cannot stand, or nothing.
std::string doubt_about(const Finding& finding, const RecentLevel& recent) {
  const double limit = std::log1p(finding.threshold);
  const double change = finding.log_ratio.estimate;
  const auto direction = [&](double amount) { return amount > limit ? 1 : amount < -limit ? -1 : 0; };
  const double newest = std::log(recent.newest / central_value(finding.before));
  if (direction(newest) != 0 && direction(change - newest) != direction(change)) {
    return fmt::format("the history's newest commit is itself {} {} the others, which may be a step or a spike",
                       percent_text(std::abs(std::expm1(newest))), newest > 0 ? "above" : "below");
  }
  if (finding.verdict == Verdict::kInconclusive) {
    if (std::isnan(recent.noise))
      return fmt::format("needs {} commits in the history, has {}", kFewestForAnInterval, recent.values.size());
    return fmt::format("one measurement strays by about {} by chance", percent_text(finding.log_ratio.standard_error));
  }
  if (finding.verdict == Verdict::kSame) return "";
  // The noise leaves spikes out. One in a long history is forgiven, but a machine that often has them is not trusted.
  const std::size_t spikes = std::ranges::count_if(recent.strays, [&](double stray) { return stray / change >= 0.75; });
  if (spikes < 2 || 25 * spikes < recent.strays.size()) return "";
  return fmt::format("{} of the last {} commits strayed about as far, and came back", spikes, recent.strays.size());
}

void judge_timings(Comparison& comparison, const Baseline& baseline, double alpha) {
  const auto level_of = [&](const Finding& finding) -> const RecentLevel& {
    return baseline.levels.at({finding.case_id, finding.after.name});
  };
  std::vector<Finding*> noisy;
  for (Finding& finding : comparison.findings) {
    if (!is_noisy(finding.after.kind) || !finding.is_comparable || std::isnan(finding.log_ratio.estimate)) continue;
    finding.log_ratio = log_ratio_to_level(finding, level_of(finding));
    noisy.push_back(&finding);
  }
  // Few commits say little about their noise, so a large change can also stand out by its size.
  set_p_values(noisy, [](const Finding& finding, double sign) {
    return std::min(finding.log_ratio.t_test_p(sign), size_p(finding, sign));
  });
  for (Finding* finding : noisy) {
    finding->verdict = judge_noisy(*finding, alpha);
    finding->note = doubt_about(*finding, level_of(*finding));
    if (!finding->note.empty()) finding->verdict = Verdict::kInconclusive;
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
  const HistoryQuery query{
      .criteria = {.filter = criteria.filter, .alpha = criteria.alpha},
      .machine = options.machine.empty() ? machine_to_judge_on(history, source, after) : options.machine,
      .last = options.last.value_or(kUsualBaselineCommits)};
  const std::vector<Timeline> timelines = collect_timelines(history, query);
  Baseline baseline = baseline_of(timelines, source, after, criteria.alpha);
  Measurements judged = after;
  for (MeasuredCase& each : judged.cases) {
    const auto known = std::ranges::find(baseline.measurements.cases, each.id, &MeasuredCase::id);
    if (known != baseline.measurements.cases.end()) align_figures(*known, each);
  }
  const History::Entry& newest = newest_commit(timelines, query.machine);
  baseline.measurements.context = {{"toolchain", newest.toolchain}};
  judged.context = {{"toolchain", toolchain_of(after)}};

  Comparison comparison = match_cases(baseline.measurements, judged, criteria);
  judge_timings(comparison, baseline, criteria.alpha);
  comparison.notes.push_back(baseline_note(baseline, newest));
  return comparison;
}

}  // namespace beliefbench::tracking
