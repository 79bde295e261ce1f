#include "tracking/significance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tracking/rank_tests.hpp"

namespace beliefbench::tracking {

double size_p(const Finding& finding, double sign) {
  constexpr double kSampleNoise = 0.07;
  constexpr double kFileNoise = 0.05;
  constexpr double kLeastFreedom = 10;
  const double shares =
      1 / static_cast<double>(finding.before.repetitions()) + 1 / static_cast<double>(finding.after.repetitions());
  const double assumed = std::sqrt(kFileNoise * kFileNoise + kSampleNoise * kSampleNoise * shares);
  const double by_assumed = std::erfc(sign * finding.log_ratio.estimate / (std::numbers::sqrt2 * assumed)) / 2;
  LogRatio shown = finding.log_ratio;
  if (!std::isfinite(shown.standard_error)) return by_assumed;
  shown.freedom = std::max(shown.freedom, kLeastFreedom);
  return std::max(by_assumed, shown.t_test_p(sign));
}

std::vector<Finding*> testable_findings(Comparison& comparison) {
  std::vector<Finding*> testable;
  for (Finding& each : comparison.findings) {
    if (is_noisy(each.after.kind) && each.is_comparable && !std::isnan(each.log_ratio.estimate))
      testable.push_back(&each);
  }
  return testable;
}

void set_p_values(const std::vector<Finding*>& findings, const ChangeTest& test) {
  for (const double direction : {1.0, -1.0}) {
    std::vector<double> p_values(findings.size());
    std::transform(findings.begin(), findings.end(), p_values.begin(),
                   [&](const Finding* finding) { return test(*finding, direction * finding->worse_sign()); });
    p_values = holm_adjusted(p_values);
    for (std::size_t index = 0; index < findings.size(); ++index) {
      Finding& finding = *findings[index];
      if (direction * finding.worse_sign() * finding.log_ratio.estimate >= 0) finding.p_value = p_values[index];
    }
  }
}

}  // namespace beliefbench::tracking
