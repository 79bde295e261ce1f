#include "tracking/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tracking/rank_tests.hpp"

namespace beliefbench::tracking {

double size_p(const Finding& finding, double sign, double known) {
  constexpr double kSampleNoise = 0.07;
  constexpr double kFileNoise = 0.05;
  constexpr double kLeastFreedom = 10;
  const double shares =
      1 / static_cast<double>(finding.before.repetitions()) + 1 / static_cast<double>(finding.after.repetitions());
  const double assumed = std::min(known, std::sqrt(kFileNoise * kFileNoise + kSampleNoise * kSampleNoise * shares));
  const double by_assumed = std::erfc(sign * finding.log_ratio.estimate / (std::numbers::sqrt2 * assumed)) / 2;
  LogRatio shown = finding.log_ratio;
  if (!std::isfinite(shown.standard_error)) return by_assumed;
  shown.freedom = std::max(shown.freedom, kLeastFreedom);
  return std::max(by_assumed, shown.t_test_p(sign));
}

std::vector<Finding*> judge_timings(Comparison& comparison, const std::function<LogRatio(const Finding&)>& ratio,
                                    const std::function<double(const Finding&, double sign)>& test) {
  std::vector<Finding*> timings;
  std::vector<double> slower;
  std::vector<double> faster;
  for (Finding& each : comparison.findings) {
    if (!each.has_timings()) continue;
    each.log_ratio = ratio(each);
    timings.push_back(&each);
    slower.push_back(test(each, worse_sign(each.after.quantity)));
    faster.push_back(test(each, -worse_sign(each.after.quantity)));
  }
  slower = holm_adjusted(slower);
  faster = holm_adjusted(faster);
  for (std::size_t index = 0; index < timings.size(); ++index) {
    Finding& each = *timings[index];
    each.p_value = (worse_sign(each.after.quantity) * each.log_ratio.estimate > 0 ? slower : faster)[index];
    each.verdict = judge_noisy(each, comparison.alpha);
  }
  return timings;
}

}  // namespace beliefbench::tracking
