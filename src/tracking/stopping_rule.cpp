#include "tracking/stopping_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tracking/rank_tests.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kFewestPairs = 4;

/// About a quarter more, in whole rounds.
std::size_t look_after(std::size_t pairs) {
  return pairs + 2 * ((pairs + 7) / 8);
}

}  // namespace

StoppingRule::StoppingRule(double alpha, std::size_t figures)
    : alpha_(alpha), figures_(std::max(1.0, static_cast<double>(figures))), first_look_(kFewestPairs) {
  // No look is spent before the test can succeed: its least p-value is 2^-pairs.
  while (std::ldexp(2 * figures_, -static_cast<int>(first_look_)) > alpha_) first_look_ += 2;
}

void StoppingRule::give_up(Finding& finding) const {
  const std::size_t pairs = finding.after.samples.size();
  std::size_t next_look = first_look_;
  while (next_look <= pairs) next_look = look_after(next_look);
  const bool looks_changed = !(std::abs(finding.log_ratio.estimate) <= std::log1p(finding.threshold));
  finding.needed = pairs == 0 ? 0 : repetitions_to_settle(finding, alpha_ / figures_);
  if (looks_changed) finding.needed = std::max(finding.needed, next_look);
  const LogRatio doubling{std::numbers::ln2, finding.log_ratio.standard_error, finding.log_ratio.freedom};
  finding.sees_doubling = pairs >= first_look_ && doubling.t_test_p(1) <= alpha_ / figures_;
  finding.note = fmt::format("stopped early; needs about {} repetitions, has {}", finding.needed, pairs);
}

double StoppingRule::correction(std::size_t pairs) const {
  double number = 1;
  std::size_t look = first_look_;
  for (; look < pairs; look = look_after(look)) ++number;
  return look == pairs ? figures_ * number * (number + 1) : 0;
}

void StoppingRule::judge(Finding& finding) const {
  std::vector<double> changes(finding.after.samples.size());
  for (std::size_t index = 0; index < changes.size(); ++index) {
    changes[index] = std::log(finding.after.samples[index] / finding.before.samples[index]);
  }
  finding.log_ratio = paired_log_ratio(changes);
  finding.p_value = kUnknown;
  if (changes.size() < kFewestPairs) return;
  if (const double factor = correction(changes.size()); factor > 0) {
    // Changes past the threshold share the top rank, or a few disturbed pairs would outweigh many clean ones.
    const double limit = std::log1p(finding.threshold);
    const double direction = finding.log_ratio.estimate < 0 ? -1 : 1;
    for (double& change : changes) change = std::clamp(direction * change, -limit, limit);
    finding.p_value = std::min(1.0, factor * signed_rank_p(changes));
  }
  finding.verdict = judge_noisy(finding, alpha_);
}

}  // namespace beliefbench::tracking
