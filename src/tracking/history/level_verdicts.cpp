#include "tracking/history/level_verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tracking/significance.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

/// The new value is one more commit, so it has the noise of one however many repetitions it has, or its own if that
/// is larger.
LogRatio log_ratio_to_level(const Finding& finding, const RecentLevel& recent) {
  // Against an exact 1, a ratio is the new value's own logarithm and error.
  const LogRatio own = independent_log_ratio({.samples = {1, 1}}, finding.after);
  const double estimate = own.estimate - std::log(central_value(finding.before));
  if (std::isnan(recent.noise)) return {estimate};
  const double level_error = recent.noise / std::sqrt(static_cast<double>(recent.values.size()));
  return {estimate, std::hypot(std::fmax(recent.noise, own.standard_error), level_error), recent.freedom};
}

/// The commits at which this timing had a spike of about the size of `change`. Spikes in several timings are the
/// machine's habit and could strike any, so then they all count.
std::size_t commits_with_like_spike(double change, const RecentLevel& own, const RecentLevels& levels) {
  constexpr double kLikeShare = 0.75;
  constexpr std::size_t kFewestForAHabit = 3;
  const auto is_like = [&](const auto& spike) { return spike.second / change >= kLikeShare; };
  std::set<std::string> commits;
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
  const bool is_open = finding.verdict == Verdict::kInconclusive;
  const double limit = std::log1p(finding.threshold);
  const double change = finding.log_ratio.estimate;
  const auto direction = [&](double amount) { return amount > limit ? 1 : amount < -limit ? -1 : 0; };
  const double newest = std::log(recent.newest / central_value(finding.before));
  if (!is_open && direction(newest) != 0 && direction(change - newest) != direction(change)) {
    return fmt::format("the history's newest commit is itself {} {} the others, which may be a step or a spike",
                       percent_text(std::abs(std::expm1(newest))), newest > 0 ? "above" : "below");
  }
  if (is_open && std::isnan(recent.noise))
    return fmt::format("needs {} commits in the history, has {}", kFewestForAnInterval, recent.commits);
  if (is_open) {
    return fmt::format("the noise is {}, going by {}", percent_text(finding.log_ratio.standard_error),
                       counted(recent.commits, "commit"));
  }
  if (finding.verdict == Verdict::kSame) return "";
  // The noise leaves spikes out. One is forgiven, as is one in 25 commits.
  const std::size_t spikes = commits_with_like_spike(change, recent, levels);
  if (spikes < 2 || 25 * spikes <= recent.commits) return "";
  return fmt::format("{} of the last {} commits had a spike about as large", spikes, recent.commits);
}

}  // namespace

void judge_against_levels(Comparison& comparison, const RecentLevels& levels) {
  const auto level_of = [&](const Finding& finding) -> const RecentLevel& {
    return levels.at({finding.case_id, finding.after.name});
  };
  const std::vector<Finding*> noisy = testable_findings(comparison);
  for (Finding* finding : noisy) finding->log_ratio = log_ratio_to_level(*finding, level_of(*finding));
  set_p_values(noisy, [&](const Finding& finding, double sign) {
    // Few commits say little about their noise, so there a large change can also stand out by its size.
    const double by_size = level_of(finding).commits < kFewestForTrend ? size_p(finding, sign) : 1;
    return std::min(finding.log_ratio.t_test_p(sign), by_size);
  });
  for (Finding* finding : noisy) {
    finding->verdict = judge_noisy(*finding, comparison.alpha);
    finding->note = doubt_about(*finding, level_of(*finding), levels);
    if (!finding->note.empty()) finding->verdict = Verdict::kInconclusive;
  }
}

}  // namespace beliefbench::tracking
