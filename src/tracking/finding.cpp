#include "beliefbench/tracking/finding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace beliefbench::tracking {

const char* verdict_name(Verdict verdict) {
  constexpr std::array kNames{"slower", "worse", "vanished", "inconclusive", "faster",
                              "better", "added", "skipped",  "same",         "unchanged"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

bool is_regression(Verdict verdict) {
  return verdict == Verdict::kSlower || verdict == Verdict::kWorse;
}

void Finding::set_aside(Verdict given, std::string reason) {
  is_comparable = false;
  verdict = given;
  note = std::move(reason);
}

Verdict judge_at_once(const Quantity& quantity, double before, double after, double bound, double threshold) {
  const double change = std::abs(after - before);
  const auto [smaller, larger] = std::minmax({std::abs(before), std::abs(after)});
  // A computed figure is itself a rounded sum, which its bound does not cover.
  if (change <= bound + (quantity.noise == Noise::kRounding ? 1e-12 * larger : 0)) return Verdict::kUnchanged;
  if (!is_noise_free(quantity) && change <= smaller * threshold) return Verdict::kUnchanged;
  return worse_sign(quantity) * (after - before) > 0 ? Verdict::kWorse : Verdict::kBetter;
}

Verdict judge_noisy(const Finding& finding, double alpha) {
  const double limit = std::log1p(finding.threshold);
  const double worsening = worse_sign(finding.after.quantity) * finding.log_ratio.estimate;
  if (std::abs(worsening) > limit && finding.p_value <= alpha) {
    return worsening > 0 ? Verdict::kSlower : Verdict::kFaster;
  }
  return std::abs(worsening) + finding.log_ratio.margin() <= limit ? Verdict::kSame : Verdict::kInconclusive;
}

std::size_t repetitions_to_settle(const Finding& finding, double level) {
  constexpr double kMostWorthNaming = 1e6;
  const auto have = static_cast<double>(finding.repetitions());
  const double change = std::abs(finding.log_ratio.estimate);
  const double limit = std::log1p(finding.threshold);
  // The factor by which the standard error must shrink, for the test to hold or for the interval to fit.
  const double shrink = change > limit
                            ? student_critical_value(2 * have, level) * finding.log_ratio.standard_error / change
                            : finding.log_ratio.margin() / (limit - change);
  return static_cast<std::size_t>(std::fmin(std::fmax(std::ceil(have * shrink * shrink), have + 1), kMostWorthNaming));
}

}  // namespace beliefbench::tracking
