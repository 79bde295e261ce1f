#include "reporting/growth.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>
#include <cmath>

#include "reporting/lists.hpp"

namespace beliefbench::reporting {
namespace {

// How far noise may put a cost under the fixed one, and so how far above it a cost must be to show growth.
constexpr double kFixedMargin = 1.25;
constexpr double kLevel = 1.05;
constexpr double kSlowestRate = 0.01;
constexpr double kFastestRate = 4;

double rate_between(const Observation& from, const Observation& to, double fixed) {
  return std::log2((to.y - fixed) / (from.y - fixed)) / (to.x - from.x);
}

void widen_to_steps(Growth& growth, const Observations& points, std::size_t step) {
  for (std::size_t from = 0; from + step < points.size(); ++from) {
    const double rate = rate_between(points[from], points[from + step], growth.fixed);
    growth.low = std::min(growth.low, rate);
    growth.high = std::max(growth.high, rate);
  }
}

double fitted_cost(const Growth& growth, double x) {
  return growth.fixed + growth.coefficient * std::exp2(growth.rate * x);
}

// At a given rate the model is linear: 1 = fixed u + coefficient v.
Growth best_at_rate(const Observations& points, double rate, double least_fixed, double most_fixed) {
  double u = 0, v = 0, uu = 0, uv = 0, vv = 0;
  for (const auto& [x, y] : points) {
    const double grown = std::exp2(rate * x) / y;
    u += 1 / y;
    v += grown;
    uu += 1 / y / y;
    uv += grown / y;
    vv += grown * grown;
  }
  const double fixed = std::clamp((u * vv - v * uv) / (uu * vv - uv * uv), least_fixed, most_fixed);
  return {.rate = rate, .fixed = fixed, .coefficient = (v - fixed * uv) / vv};
}

}  // namespace

Growth growth_of_count(const Observations& counts) {
  const double rate = rate_between(counts.front(), counts.back(), 0);
  Growth growth{rate, rate, rate};
  widen_to_steps(growth, counts, 1);
  return growth;
}

std::optional<Growth> growth_of_cost(const Observations& costs, CostScale scale) {
  using namespace boost::math;
  if (costs.size() < kFewestSizes) return {};
  const double least = std::ranges::min(costs, {}, &Observation::y).y;
  if (costs.back().y < 2 * least || costs[costs.size() - 2].y < std::max(1.5 * least, scale.floor)) return {};
  // Where costs start level, that level is the fixed cost, even if a smaller one would smooth over a later kink.
  const bool starts_level = std::max(costs[0].y, costs[1].y) < kLevel * least;
  const double least_fixed = starts_level ? least / kLevel : 0;
  const Observations points(costs.end() - static_cast<std::ptrdiff_t>(std::min(costs.size(), kMostSizes)), costs.end());
  const auto misfit = [&](double rate) {
    const Growth growth = best_at_rate(points, rate, least_fixed, kFixedMargin * least);
    double sum = 0;
    for (const auto& [x, y] : points) sum += std::pow(1 - fitted_cost(growth, x) / y, 2);
    return sum;
  };
  const auto [rate, least_misfit] = tools::brent_find_minima(misfit, kSlowestRate, kFastestRate, 26);

  // A few points may lie on the curve by luck, so the usual noise counts as two more.
  const auto freedom = static_cast<double>(points.size() - kFewestSizes + 2);
  const double variance = (least_misfit + 2 * std::pow(scale.usual_noise, 2)) / freedom;
  const double limit = least_misfit + variance * std::pow(quantile(students_t(freedom), 0.975), 2);
  const auto excess = [&](double other) { return misfit(other) - limit; };
  if (!(excess(kSlowestRate) > 0 && excess(kFastestRate) > 0)) return {};
  Growth growth = best_at_rate(points, rate, least_fixed, kFixedMargin * least);
  growth.low = tools::bisect(excess, kSlowestRate, growth.rate, tools::eps_tolerance<double>(16)).first;
  growth.high = tools::bisect(excess, growth.rate, kFastestRate, tools::eps_tolerance<double>(16)).second;

  const Observations grown = those_that(points, [&](const auto& each) { return each.y > kFixedMargin * growth.fixed; });
  if (grown.size() < 2) return {};
  widen_to_steps(growth, grown, grown.size() / 2);
  if (growth.low <= 0 || growth.high - growth.low > 1) return {};
  double unexplained = 0;
  for (const auto& [x, y] : points) unexplained += std::pow(std::log(y / fitted_cost(growth, x)), 2);
  const double spread = statistics::variance(mapped(points, [](const auto& each) { return std::log(each.y); }));
  growth.r_squared = 1 - unexplained / (spread * static_cast<double>(points.size()));
  return growth;
}

}  // namespace beliefbench::reporting
