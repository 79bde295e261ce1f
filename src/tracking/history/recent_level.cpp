#include "tracking/history/recent_level.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <string>
#include <utility>

#include "tracking/history/load.hpp"
#include "tracking/history/swings.hpp"
#include "tracking/significance.hpp"
#include "tracking/waiting.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

/// The case's id and the figure's name.
using FigureKey = std::pair<std::string, std::string>;
using TimelinesByKey = std::map<FigureKey, const Timeline*>;

FigureKey key_of(const Finding& finding) {
  return {finding.case_id, finding.after.name};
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

/// The logarithm of the ratio of the new side's lowest repetition to the level, or of its highest if `sign` is -1.
double least_change(const Finding& finding, double sign) {
  const std::vector<double>& samples = finding.after.samples;
  const double value = samples.empty() ? finding.after.typical()
                                       : std::ranges::min(samples, {}, [&](double each) { return sign * each; });
  return std::log(value / central_value(finding.before));
}

/// Whether a fifth of the commits since the last change were about as far from the level, as with two speeds.
bool is_other_speed(const Timeline& timeline, double level, double change) {
  constexpr double kLikeShare = 0.75;
  const std::vector<Change>& changes = timeline.trend.changes;
  const auto last = std::find_if(changes.rbegin(), changes.rend(),
                                 [](const Change& each) { return each.shape != Change::kUnconfirmed; });
  const std::span since = std::span(timeline.points).subspan(last == changes.rend() ? 0 : last->to);
  const std::size_t like = std::ranges::count_if(
      since, [&](const Timeline::Point& each) { return std::log(each.value / level) / change >= kLikeShare; });
  return like > 1 && 5 * like >= since.size();
}

/// Why a change, which is `least` in the repetition that shows it least, may not be the new file's doing, or nothing.
/// `alike` cases are slower by half as much or more.
std::string doubt_about(const Finding& finding, double change, double least, std::size_t alike,
                        const Timeline& timeline, std::span<const Trend* const> machine) {
  const double limit = std::log1p(finding.threshold);
  const auto direction = [&](double amount) { return amount > limit ? 1 : amount < -limit ? -1 : 0; };
  const double level = central_value(finding.before);
  const double newest = std::log(timeline.points.back().value / level);
  if (direction(newest) != 0 && direction(change - newest) != direction(change)) {
    return fmt::format("the history's newest commit is itself {} {} the others, which may be a step or a spike",
                       percent_text(std::abs(std::expm1(newest))), newest > 0 ? "above" : "below");
  }
  if (direction(change) == 0) return "";
  // Real noise has more small strays than a t test expects.
  if (std::abs(change) - std::fmin(finding.log_ratio.margin(), limit / 3) < limit)
    return "it is past the threshold by less than the noise";
  // One file cannot outlast a swing, so it must be twice as large. Few machines swing by 1.8, but a spell that does
  // strikes several cases.
  const double size = std::max(direction(change) * least, limit);
  const double like = direction(change) * size * (size < std::log(1.8) || alike >= 3 ? 0.5 : 0.9);
  if (!is_other_speed(timeline, level, change) &&
      !is_habit(timeline.trend, machine, worse_sign(timeline.quantity) * like, 1))
    return "";
  return fmt::format("timings here often swung about as far in the last {} commits", timeline.points.size());
}

/// The wall times that fell behind their CPU time by far more than the load made those of other cases.
std::set<FigureKey> slower_beyond_load(const Comparison& comparison) {
  constexpr std::size_t kFewestForLoad = 5;
  std::map<FigureKey, const Finding*> findings;
  for (const Finding& each : comparison.findings) {
    if (each.has_timings()) findings[key_of(each)] = &each;
  }
  std::vector<double> waits;
  std::map<FigureKey, double> least_waits;
  for (const auto& [key, cpu] : findings) {
    for (const std::string& name : cpu->after.stands_in_for) {
      const auto wall = findings.find({cpu->case_id, name});
      if (wall == findings.end()) continue;
      waits.push_back(wall->second->log_ratio.estimate - cpu->log_ratio.estimate);
      least_waits[wall->first] = least_change(*wall->second, 1) - std::max(cpu->log_ratio.estimate, 0.0);
    }
  }
  std::set<FigureKey> slower;
  if (waits.size() < kFewestForLoad) return slower;
  std::ranges::sort(waits);
  const double load = std::max(waits[waits.size() - 1 - waits.size() / 5], 0.0);
  for (const auto& [key, wait] : least_waits) {
    if (wait - load > std::max(std::log(1.5), std::log1p(findings.at(key)->threshold))) slower.insert(key);
  }
  return slower;
}

/// Keeps the clocks that two files would, and any CPU time that the history's owner asked for. Returns what waiting
/// may have added to the wall times that are left.
double keep_fit_clocks(Comparison& comparison, std::span<const Timeline> timelines, const TimelinesByKey& by_key) {
  std::set<const Timeline*> waiting;
  for (const Allowance& each : allowances_for_load(timelines)) {
    if (!each.factors.empty() && each.factors.back() > 1) waiting.insert(each.stand_in);
  }
  // Commits differ by more than repetitions do, so the history's own rule says whether its side waited.
  Comparison as_files = comparison;
  for (Finding& each : as_files.findings) {
    if (!each.has_timings()) continue;
    each.before.samples = {each.before.typical()};
    each.before.waited_for_core = waiting.contains(by_key.at(key_of(each)));
  }
  const double waited = choose_clock(as_files);
  std::map<FigureKey, double> thresholds;
  for (const Finding& each : as_files.findings) thresholds[key_of(each)] = each.threshold;
  const std::set<FigureKey> slower = slower_beyond_load(comparison);
  std::vector<Finding> kept;
  for (Finding& each : comparison.findings) {
    const FigureKey key = key_of(each);
    if (thresholds.contains(key)) {
      kept.emplace_back(std::move(each)).threshold = thresholds.at(key);
    } else if (slower.contains(key)) {
      kept.emplace_back(std::move(each)).set_aside(Verdict::kSlower, "far more than CPU time or the load explains");
    } else if (!each.after.stands_in_for.empty() && by_key.contains(key) && by_key.at(key)->series.on_request == 0) {
      kept.push_back(std::move(each));
    }
  }
  comparison.findings = std::move(kept);
  comparison.warnings = as_files.warnings;
  return waited;
}

}  // namespace

std::vector<double> values_since_step(const Timeline& timeline) {
  const Trend& trend = timeline.trend;
  if (trend.fitted.empty()) return timeline.values();
  std::vector<double> recent;
  const std::size_t size = timeline.points.size();
  for (std::size_t index = trend.starts.back(); index < size; ++index) {
    const double value = timeline.points[index].value;
    // On a slope, only the last commits are at today's level.
    const bool is_level =
        std::abs(std::log(trend.fitted[index] / trend.fitted.back())) <= trend.noise || index + kFewestInLevel >= size;
    if (is_level && std::abs(std::log(value / trend.fitted[index])) <= kSpikeDeviations * trend.noise)
      recent.push_back(value);
  }
  if (recent.empty()) recent.push_back(timeline.points.back().value);
  return recent;
}

void judge_against_levels(Comparison& comparison, std::span<const Timeline> timelines, bool choose) {
  TimelinesByKey by_key;
  std::map<std::string, std::vector<const Trend*>> clocks;
  for (const Timeline& each : timelines) {
    if (!is_noisy(each.quantity)) continue;
    by_key[{each.series.case_id, each.series.metric}] = &each;
    clocks[each.series.metric].push_back(&each.trend);
  }
  const double waited = choose ? keep_fit_clocks(comparison, timelines, by_key) : 0;
  const auto ratio = [&](const Finding& each) { return log_ratio_to_level(each, by_key.at(key_of(each))->trend); };
  const auto test = [&](const Finding& each, double sign) {
    // Few commits say little about their noise, so there a large change can also stand out by its size.
    return std::min(each.log_ratio.t_test_p(sign),
                    by_key.at(key_of(each))->trend.fitted.empty() ? size_p(each, sign) : 1);
  };
  const std::vector<Finding*> timings = judge_timings(comparison, ratio, test);
  std::vector<double> slowdowns;
  for (const Finding* each : timings) {
    const double worse = worse_sign(each->after.quantity);
    slowdowns.push_back(worse * least_change(*each, worse));
  }
  std::ranges::sort(slowdowns);
  for (Finding* finding : timings) {
    const Timeline& timeline = *by_key.at(key_of(*finding));
    const std::size_t commits = timeline.points.size();
    const double change = finding->log_ratio.estimate;
    const auto doubt = [&](double size) -> std::string {
      const double least = least_change(*finding, std::copysign(1, size)) + size - change;
      if (finding->after.stands_in_for.empty() && waited > 0 && size > std::log1p(finding->threshold) &&
          least < waited + std::log1p(finding->threshold))
        return "other cases waited for a core about as long";
      const double half = std::max(worse_sign(timeline.quantity) * size / 2, std::log1p(finding->threshold));
      const std::size_t alike = slowdowns.end() - std::ranges::upper_bound(slowdowns, half);
      // Swings spare some cases, so those of others do not explain a whole suite that is slower.
      if (alike > 1 && 4 * alike > 3 * timings.size()) return doubt_about(*finding, size, least, 1, timeline, {});
      return doubt_about(*finding, size, least, alike, timeline, clocks[timeline.series.metric]);
    };
    if (finding->verdict != Verdict::kInconclusive) {
      finding->note = doubt(change);
    } else if (commits < kFewestForAnInterval) {
      finding->note = fmt::format("needs {} commits in the history, has {}", kFewestForAnInterval, commits);
    } else {
      finding->note =
          fmt::format("the noise is {}, going by {} commits", percent_text(finding->log_ratio.standard_error), commits);
    }
    if (finding->note.empty()) continue;
    finding->verdict = Verdict::kInconclusive;
    const double worse = worse_sign(timeline.quantity);
    Finding doubled = *finding;
    doubled.log_ratio.estimate = worse * std::numbers::ln2;
    finding->sees_doubling = test(doubled, worse) * static_cast<double>(timings.size()) <= comparison.alpha &&
                             doubt(doubled.log_ratio.estimate).empty();
  }
}

}  // namespace beliefbench::tracking
