#include "beliefbench/tracking/ratio.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace beliefbench::tracking {
namespace {

LogRatio trimmed_mean(std::vector<double> values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const std::size_t cut = values.size() / 5;
  const auto kept = static_cast<double>(values.size() - 2 * cut);
  const double estimate = std::accumulate(values.begin() + cut, values.end() - cut, 0.0) / kept;
  if (kept < 2) return {estimate};

  // The error of a trimmed mean comes from the variance of the winsorised sample.
  std::fill_n(values.begin(), cut, values[cut]);
  std::fill_n(values.rbegin(), cut, values[values.size() - 1 - cut]);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {estimate, std::sqrt(squares / (kept * (kept - 1))), kept - 1};
}

LogRatio log_location(const Metric& metric) {
  if (metric.summary) {
    const auto count = static_cast<double>(metric.summary->count);
    const double variation = metric.summary->deviation / metric.summary->mean;
    return {std::log(metric.summary->mean), variation / std::sqrt(count), count - 1};
  }
  std::vector<double> logarithms = metric.samples;
  for (double& value : logarithms) value = std::log(value);
  return trimmed_mean(std::move(logarithms));
}

}  // namespace

double student_critical_value(double freedom, double tail) {
  return quantile(complement(boost::math::students_t(freedom), tail));
}

double LogRatio::margin() const {
  return std::isfinite(standard_error) ? standard_error * student_critical_value(freedom, 0.025) : kUnknown;
}

double LogRatio::t_test_p(double sign) const {
  if (!std::isfinite(standard_error) || estimate == 0) return 1;
  return cdf(complement(boost::math::students_t(freedom), sign * estimate / standard_error));
}

double central_value(const Metric& metric) {
  return is_noisy(metric.quantity) ? std::exp(log_location(metric).estimate) : metric.typical();
}

LogRatio independent_log_ratio(const Metric& before, const Metric& after) {
  const LogRatio first = log_location(before);
  const LogRatio second = log_location(after);
  const double error = std::hypot(first.standard_error, second.standard_error);
  if (!std::isfinite(error)) return {second.estimate - first.estimate};
  // Welch's degrees of freedom.
  const double share = error > 0 ? std::pow(first.standard_error / error, 2) : 0.5;
  return {second.estimate - first.estimate, error,
          1 / (share * share / first.freedom + (1 - share) * (1 - share) / second.freedom)};
}

LogRatio paired_log_ratio(std::span<const double> log_ratios) {
  return trimmed_mean({log_ratios.begin(), log_ratios.end()});
}

}  // namespace beliefbench::tracking
