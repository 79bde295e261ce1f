#include "beliefbench/tracking/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "tracking/file_noise.hpp"
#include "tracking/growth.hpp"
#include "tracking/rank_tests.hpp"
#include "tracking/significance.hpp"
#include "tracking/waiting.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

LogRatio ratio_between_files(const Finding& finding) {
  return independent_log_ratio(finding.before, finding.after);
}

/// By the figure's name.
std::map<std::string, FileNoise> noise_of_timings(const Comparison& comparison) {
  std::map<std::string, std::vector<Finding>> figures;
  for (const Finding& each : comparison.findings) {
    if (each.has_timings()) figures[each.after.name].emplace_back(each).log_ratio = ratio_between_files(each);
  }
  std::map<std::string, FileNoise> noise;
  for (const auto& [name, cases] : figures) noise.try_emplace(name, cases, comparison.alpha);
  return noise;
}

/// A swing only slows a case down, so each side's best repetition is the least touched.
double change_of_best(const Finding& finding) {
  if (finding.before.summary || finding.after.summary) {
    // One interrupted sample can multiply a mean, so the larger mean loses its deviation.
    const double change = finding.log_ratio.estimate;
    const std::optional<Summary>& larger = (change > 0 ? finding.after : finding.before).summary;
    const double share = larger ? std::min(1.0, larger->deviation / larger->mean) : 0;
    return std::copysign(std::max(0.0, std::abs(change) + std::log1p(-share)), change);
  }
  const auto best = [](const Metric& side) {
    return worse_sign(side.quantity) > 0 ? std::ranges::min(side.samples) : std::ranges::max(side.samples);
  };
  return std::log(best(finding.after) / best(finding.before));
}

/// The finding as it would be if the new side were twice as bad as the old.
Finding as_if_doubled(Finding finding) {
  const double change = worse_sign(finding.after.quantity) * std::numbers::ln2;
  for (double& sample : finding.after.samples) sample *= std::exp(change - finding.log_ratio.estimate);
  finding.log_ratio.estimate = change;
  return finding;
}

/// Holds the tests' verdict against the machine's swings, and says why a timing stays open. `waited` is what waiting
/// for a core may have added, and `level` the strictest that the correction can hold a test to.
void settle(Finding& finding, const FileNoise& noise, double waited, double level) {
  const double worse = worse_sign(finding.after.quantity);
  const double limit = std::log1p(finding.threshold);
  const double change = finding.log_ratio.estimate;
  const double bar = finding.swing_bar = noise.bar() + waited;
  const std::size_t fewer = finding.repetitions();
  if (noise.common_move() * change > limit + waited) {
    finding.verdict = worse * change > 0 ? Verdict::kSlower : Verdict::kFaster;
    return;
  }
  const auto could_be_swing = [&](const Finding& each) {
    return bar > limit && std::copysign(1, each.log_ratio.estimate) * change_of_best(each) < bar;
  };
  const bool is_swing = std::abs(change) > limit && could_be_swing(finding);
  if (is_swing || (fewer < kFewestForAnInterval && finding.verdict == Verdict::kSame))
    finding.verdict = Verdict::kInconclusive;
  if (finding.verdict != Verdict::kInconclusive) return;
  const Finding doubled = as_if_doubled(finding);
  finding.sees_doubling = noise.p_value(doubled, worse) <= level && !could_be_swing(doubled);
  if (is_swing) {
    finding.note = fmt::format("the files are unsteady, so it takes a change of {}", percent_text(std::expm1(bar)));
    return;
  }
  finding.needed = std::max(repetitions_to_reach(level), kFewestForAnInterval);
  if (fewer >= kFewestForAnInterval) finding.needed = std::max(finding.needed, repetitions_to_settle(finding, level));
  finding.note = fmt::format("needs about {} repetitions, has {}", finding.needed, fewer);
}

/// In how many of the old cases a doubling could not have been seen, and their number. A case's timings decide, or else
/// its other figures, or else its status.
std::pair<std::size_t, std::size_t> blind_cases(const Comparison& comparison) {
  std::map<std::string, std::pair<int, bool>> sights;
  for (const Finding& each : comparison.findings) {
    if (each.verdict == Verdict::kAdded || !each.is_listed) continue;
    const int weight = is_noisy(each.after.quantity) ? 2 : is_status(each.after.quantity) ? 0 : 1;
    const bool sees = each.verdict == Verdict::kInconclusive
                          ? each.sees_doubling
                          : each.verdict != Verdict::kVanished && each.verdict != Verdict::kSkipped;
    sights[each.case_id] = std::max(sights[each.case_id], {weight, sees});
  }
  return {std::ranges::count_if(sights, [](const auto& each) { return !each.second.second; }), sights.size()};
}

}  // namespace

std::size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(findings, verdict, &Finding::verdict);
}

std::size_t Comparison::regressions() const {
  return std::ranges::count_if(
      findings, [](const Finding& each) { return is_regression(each.verdict) && !each.is_counted_in_family; });
}

bool Comparison::is_blind() const {
  const auto [blind, all] = blind_cases(*this);
  return regressions() == 0 && 2 * blind > all;
}

std::string Comparison::headline(bool strict) const {
  const auto is_timing = [](const Finding& each) { return is_noisy(each.after.quantity); };
  const auto is_open_timing = [&](const Finding& each) {
    return is_timing(each) && each.verdict == Verdict::kInconclusive;
  };
  const std::size_t timings = std::ranges::count_if(findings, is_open_timing);
  std::vector<std::string> unjudged;
  if (timings > 0)
    unjudged.push_back(fmt::format("{} of {}", timings, counted(std::ranges::count_if(findings, is_timing), "timing")));
  if (const std::size_t others = count(Verdict::kInconclusive) - timings; others > 0)
    unjudged.push_back(counted(others, "other figure"));
  if (const std::size_t gone = count(Verdict::kVanished); gone > 0) unjudged.push_back(counted(gone, "vanished case"));
  const std::string cases = counted(common_cases, "case");
  const std::string open = joined(unjudged, " and ") + " could not be judged";
  if (regressions() > 0)
    return fmt::format("{} in {}{}.", counted(regressions(), "regression"), cases, unjudged.empty() ? "" : "; " + open);
  const char* consequence = strict ? ", which fails a strict comparison" : "";
  if (is_blind()) {
    const auto [blind, all] = blind_cases(*this);
    return fmt::format("The comparison was blind: it could not have seen a doubling in {} of {}{}.", blind,
                       counted(all, "case"), unjudged.empty() ? "" : "; " + open + consequence);
  }
  if (unjudged.empty()) return fmt::format("No regression found in {}.", cases);
  return fmt::format("{}{}; no other figure of the {} got worse.", open, consequence, cases);
}

bool Comparison::fails(bool strict) const {
  return regressions() > 0 || (strict && count(Verdict::kInconclusive) + count(Verdict::kVanished) > 0);
}

Comparison compare(const Measurements& before, const Measurements& after, const Criteria& criteria) {
  // The old side says which figures are matched. Unless the criteria name them, both clocks are, and one is chosen.
  Measurements with_cpu_times = before;
  for (MeasuredCase& each : with_cpu_times.cases) {
    for (Metric& metric : each.metrics) {
      if (!metric.stands_in_for.empty()) metric.use = Metric::kEverywhere;
    }
  }
  Comparison comparison = match_cases(with_cpu_times, after, criteria);
  const std::map<std::string, FileNoise> noise = noise_of_timings(comparison);
  const double waited = criteria.metrics.empty() ? choose_clock(comparison) : 0;
  const std::vector<Finding*> timings =
      judge_timings(comparison, ratio_between_files,
                    [&](const Finding& each, double sign) { return noise.at(each.after.name).p_value(each, sign); });
  for (Finding* each : timings) {
    settle(*each, noise.at(each->after.name), each->after.stands_in_for.empty() ? waited : 0,
           criteria.alpha / static_cast<double>(timings.size()));
  }
  if (std::ranges::any_of(timings, [](const Finding* each) { return each->before.summary || each->after.summary; }))
    comparison.notes.emplace_back("Where a file has only aggregates, Welch's t test stands in for the rank test.");
  judge_growth(comparison);
  return comparison;
}

Comparison compare_files(const std::filesystem::path& before, const std::filesystem::path& after,
                         const Criteria& criteria, const BaselineOptions& baseline) {
  if (is_history_file(after)) {
    throw InputError(after.string() + " is a history, which can only be the old side: name it first");
  }
  if (is_history_file(before)) {
    const Measurements measured = read_measurements(after);
    Comparison comparison = compare_with_history(read_history(before), before.string(), measured, criteria, baseline);
    judge_growth(comparison);
    return comparison;
  }
  if (!baseline.machine.empty() || baseline.last || !baseline.base.empty()) {
    throw InputError(fmt::format("{}, {} and {} choose commits of a history, and {} is none", field_name("base"),
                                 field_name("machine"), field_name("last"), before.string()));
  }
  const Measurements old_measurements = read_measurements(before);
  return compare(old_measurements, read_measurements(after), criteria);
}

}  // namespace beliefbench::tracking
