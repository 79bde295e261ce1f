#include "beliefbench/tracking/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/text/parse.hpp"
#include "tracking/rank_tests.hpp"
#include "tracking/significance.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

bool has_only_aggregates(const Finding& finding) {
  return finding.before.summary || finding.after.summary;
}

/// For a rise if `sign` is 1, and for a fall if it is -1.
double change_p(const Finding& finding, double sign) {
  const Metric& larger = sign > 0 ? finding.after : finding.before;
  const Metric& smaller = sign > 0 ? finding.before : finding.after;
  const bool has_freedom = std::min(larger.repetitions(), smaller.repetitions()) >= kFewestForAnInterval;
  const double by_samples = !has_only_aggregates(finding) ? rank_sum_p(larger.samples, smaller.samples)
                            : has_freedom                 ? finding.log_ratio.t_test_p(sign)
                                                          : 1;
  return std::min(by_samples, size_p(finding, sign));
}

/// `level` is the strictest that the correction can hold a test to.
void settle(Finding& finding, double level) {
  const std::size_t fewer = std::min(finding.before.repetitions(), finding.after.repetitions());
  if (fewer < kFewestForAnInterval && finding.verdict == Verdict::kSame) finding.verdict = Verdict::kInconclusive;
  if (finding.verdict != Verdict::kInconclusive) return;
  finding.needed = std::max(repetitions_to_reach(level), kFewestForAnInterval);
  if (fewer >= kFewestForAnInterval) finding.needed = std::max(finding.needed, repetitions_to_settle(finding, level));
  finding.note = fmt::format("needs about {} repetitions, has {}", finding.needed, fewer);
}

}  // namespace

std::size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(findings, verdict, &Finding::verdict);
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
  if (unjudged.empty()) return fmt::format("No regression found in {}.", cases);
  return fmt::format("{}{}; no other figure of the {} got worse.", open,
                     strict ? ", which fails a strict comparison" : "", cases);
}

bool Comparison::fails(bool strict) const {
  return regressions() > 0 || (strict && count(Verdict::kInconclusive) + count(Verdict::kVanished) > 0);
}

Comparison compare(const Measurements& before, const Measurements& after, const Criteria& criteria) {
  Comparison comparison = match_cases(before, after, criteria);
  const std::vector<Finding*> timings = judge_timings(
      comparison, [](const Finding& each) { return independent_log_ratio(each.before, each.after); }, change_p);
  for (Finding* finding : timings) settle(*finding, criteria.alpha / static_cast<double>(timings.size()));
  if (std::ranges::any_of(timings, [](const Finding* finding) { return has_only_aggregates(*finding); })) {
    comparison.notes.emplace_back("Where a file has only aggregates, Welch's t test stands in for the rank test.");
  }
  return comparison;
}

Comparison compare_files(const std::filesystem::path& before, const std::filesystem::path& after,
                         const Criteria& criteria, const BaselineOptions& baseline) {
  if (is_history_file(after)) {
    throw InputError(after.string() + " is a history, which can only be the old side: name it first");
  }
  if (is_history_file(before)) {
    const Measurements measured = read_measurements(after);
    return compare_with_history(read_history(before), before.string(), measured, criteria, baseline);
  }
  if (!baseline.machine.empty() || baseline.last || !baseline.base.empty()) {
    throw InputError(fmt::format("{}, {} and {} choose commits of a history, and {} is none", field_name("base"),
                                 field_name("machine"), field_name("last"), before.string()));
  }
  const Measurements old_measurements = read_measurements(before);
  return compare(old_measurements, read_measurements(after), criteria);
}

}  // namespace beliefbench::tracking
