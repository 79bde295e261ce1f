#include "reporting/power_law.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/linear_regression.hpp>

#include "reporting/lists.hpp"

namespace beliefbench::reporting {

PowerLaw fit_power_law(const Observations& observations) {
  using namespace boost::math::statistics;
  const std::vector<double> x = mapped(observations, [](const auto& point) { return std::log(point.first); });
  const std::vector<double> y = mapped(observations, [](const auto& point) { return std::log(point.second); });
  if (std::set(x.begin(), x.end()).size() < 3) return {};
  const auto [intercept, slope, r_squared] = simple_ordinary_least_squares_with_R_squared(x, y);
  const auto freedom = static_cast<double>(x.size() - 2);
  const double standard_error = std::sqrt(std::max(1 - r_squared, 0.0) * variance(y) / variance(x) / freedom);
  return {std::exp(intercept), slope, quantile(boost::math::students_t(freedom), 0.975) * standard_error, r_squared};
}

}  // namespace beliefbench::reporting
