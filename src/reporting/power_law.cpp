#include "reporting/power_law.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <set>

namespace beliefbench::reporting {

std::optional<PowerLaw> fit_power_law(const std::vector<Observation>& observations) {
  const auto count = static_cast<double>(observations.size());
  std::set<double> distinct;
  double mean_x = 0;
  double mean_y = 0;
  for (const Observation& point : observations) {
    distinct.insert(std::log(point.x));
    mean_x += std::log(point.x) / count;
    mean_y += std::log(point.y) / count;
  }
  if (distinct.size() < 3) return std::nullopt;

  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const Observation& point : observations) {
    const double x = std::log(point.x) - mean_x;
    const double y = std::log(point.y) - mean_y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
  }
  const double slope = xy / xx;
  const double residual = std::max(yy - slope * xy, 0.0);
  const double standard_error = std::sqrt(residual / (count - 2) / xx);
  const double reach = boost::math::quantile(boost::math::students_t(count - 2), 0.975) * standard_error;
  return PowerLaw{std::exp(mean_y - slope * mean_x), slope, slope - reach, slope + reach, 1 - residual / yy};
}

}  // namespace beliefbench::reporting
