#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/tracking/history_report.hpp"
#include "tracking/significance.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kUsualBaselineCommits = 100;

/// Where a timing has stood since its last step.
struct RecentLevel {
  const Timeline* timeline = nullptr;
  std::vector<double> values = {};  ///< Of the commits at that level, without the spikes.
  /// Each spike that is over, by its first commit: the logarithm of its ratio to the level of the day.
  std::map<std::size_t, double> spikes = {};
};

/// By the case's id and the figure's name.
using RecentLevels = std::map<std::pair<std::string, std::string>, RecentLevel>;

RecentLevel recent_level(const Timeline& timeline) {
  const std::vector<double> values = timeline.values();
  const Trend& trend = timeline.trend;
  if (trend.fitted.empty()) return {&timeline, values};
  RecentLevel recent{&timeline};
  const auto stray_at = [&](std::size_t index) { return std::log(values[index] / trend.fitted[index]); };
  const auto is_spike = [&](std::size_t index) { return std::abs(stray_at(index)) > kSpikeDeviations * trend.noise; };
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (is_spike(index) && index + kFewestInLevel <= values.size() && (index == 0 || !is_spike(index - 1)))
      recent.spikes[timeline.points[index].rank] = stray_at(index);
    // On a slope, only the last commits are at today's level.
    const bool is_level = std::abs(std::log(trend.fitted[index] / trend.fitted.back())) <= trend.noise ||
                          index + kFewestInLevel >= values.size();
    if (index >= trend.starts.back() && is_level && !is_spike(index)) recent.values.push_back(values[index]);
  }
  if (recent.values.empty()) recent.values.push_back(trend.fitted.back());
  return recent;
}

/// The new value is one more commit, so it has the noise of one however many repetitions it has, or its own if that
/// is larger.
LogRatio log_ratio_to_level(const Finding& finding, const Trend& trend) {
  // Against an exact 1, a ratio is the new value's own logarithm and error.
  const LogRatio own = independent_log_ratio({.samples = {1, 1}}, finding.after);
  const double level_error = trend.noise / std::sqrt(static_cast<double>(finding.before.repetitions()));
  return {own.estimate - std::log(central_value(finding.before)),
          std::hypot(std::fmax(trend.noise, own.standard_error), level_error), trend.freedom};
}

/// The commits at which this timing had a spike of about the size of `change`. Spikes in several timings are the
/// machine's habit and could strike any, so then they all count.
std::size_t commits_with_like_spike(double change, const RecentLevel& own, const RecentLevels& levels) {
  constexpr double kLikeShare = 0.75;
  constexpr std::size_t kFewestForAHabit = 3;
  const auto is_like = [&](const auto& spike) { return spike.second / change >= kLikeShare; };
  std::set<std::size_t> commits;
  std::size_t timings = 0;
  for (const auto& [series, recent] : levels) {
    if (std::ranges::any_of(recent.spikes, is_like)) ++timings;
    for (const auto& spike : recent.spikes) {
      if (is_like(spike)) commits.insert(spike.first);
    }
  }
  return timings >= kFewestForAHabit ? commits.size() : std::ranges::count_if(own.spikes, is_like);
}

/// Why there can be no verdict, or nothing.
std::string doubt_about(const Finding& finding, const RecentLevel& recent, const RecentLevels& levels) {
  const std::size_t commits = recent.timeline->points.size();
  if (commits < kFewestForAnInterval && finding.verdict == Verdict::kInconclusive)
    return fmt::format("needs {} commits in the history, has {}", kFewestForAnInterval, commits);
  if (finding.verdict == Verdict::kInconclusive)
    return fmt::format("the noise is {}, going by {} commits", percent_text(finding.log_ratio.standard_error), commits);
  const double limit = std::log1p(finding.threshold);
  const double change = finding.log_ratio.estimate;
  const auto direction = [&](double amount) { return amount > limit ? 1 : amount < -limit ? -1 : 0; };
  const double newest = std::log(recent.timeline->points.back().value / central_value(finding.before));
  if (direction(newest) != 0 && direction(change - newest) != direction(change)) {
    return fmt::format("the history's newest commit is itself {} {} the others, which may be a step or a spike",
                       percent_text(std::abs(std::expm1(newest))), newest > 0 ? "above" : "below");
  }
  // The noise leaves spikes out. One is forgiven, as is one in 25 commits.
  const std::size_t spikes = finding.verdict == Verdict::kSame ? 0 : commits_with_like_spike(change, recent, levels);
  if (spikes < 2 || 25 * spikes <= commits) return "";
  return fmt::format("{} of the last {} commits had a spike about as large", spikes, commits);
}

void judge_against_levels(Comparison& comparison, const RecentLevels& levels) {
  const auto level_of = [&](const Finding& each) -> auto& {
    return levels.at({each.case_id, each.after.name});
  };
  const auto ratio = [&](const Finding& each) { return log_ratio_to_level(each, level_of(each).timeline->trend); };
  const auto test = [&](const Finding& each, double sign) {
    // Few commits say little about their noise, so there a large change can also stand out by its size.
    return std::min(each.log_ratio.t_test_p(sign),
                    level_of(each).timeline->trend.fitted.empty() ? size_p(each, sign) : 1);
  };
  for (Finding* finding : judge_timings(comparison, ratio, test)) {
    finding->note = doubt_about(*finding, level_of(*finding), levels);
    if (!finding->note.empty()) finding->verdict = Verdict::kInconclusive;
  }
}

std::string machine_to_judge_on(const History& history, const std::string& source, const Measurements& after) {
  std::set<std::string> named;
  for (const MeasuredCase& each : after.cases) named.insert(each.machine);
  std::set<std::string> known;
  for (const History::Entry& entry : history.entries) known.insert(entry.machine);
  if (named.size() == 1 && known.contains(*named.begin())) return *named.begin();
  named.erase("");
  throw InputError(fmt::format(
      "{} {}, and {} has the commits of '{}'; say with {} which to judge it against", after.source,
      named.empty() ? "does not name its machine" : fmt::format("was measured on '{}'", fmt::join(named, "' and '")),
      source, fmt::join(known, "' and '"), field_name("machine")));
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
std::vector<MeasuredCase> baseline_cases(const std::vector<Timeline>& timelines, const RecentLevels& levels,
                                         const Measurements& after) {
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
    if (is_noisy(metric.quantity)) metric.samples = levels.at({series.case_id, series.metric}).values;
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
  // Not inside the braces below: if it throws there, GCC 12 destroys the filter twice.
  const std::string machine = options.machine.empty() ? machine_to_judge_on(history, source, after) : options.machine;
  const HistoryQuery query{.criteria = {.filter = criteria.filter, .alpha = criteria.alpha},
                           .machine = machine,
                           .last = options.last.value_or(kUsualBaselineCommits)};
  std::vector<Timeline> timelines = analyse_history(history, query);
  keep_relevant(timelines, after);
  RecentLevels levels;
  std::set<std::size_t> lengths;
  Timeline::Point newest;
  for (const Timeline& each : timelines) {
    if (each.points.back().rank >= newest.rank) newest = each.points.back();
    if (is_noisy(each.quantity))
      lengths.insert((levels[{each.series.case_id, each.series.metric}] = recent_level(each)).values.size());
  }
  Measurements before{after.format, source, newest.entry.commit, newest.entry.toolchain};
  before.cases = baseline_cases(timelines, levels, after);
  Comparison comparison = match_cases(before, after, criteria);
  judge_against_levels(comparison, levels);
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
