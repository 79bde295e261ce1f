#include "tracking/history/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>

#include "numerics/median.hpp"

namespace beliefbench::tracking {
namespace {

/// What the differences between nearby points show.
struct Roughness {
  double deviation = kUnknown;  ///< Of one point, if neighbours were independent.
  double freedom = kUnknown;
  /// Of neighbours. If noise lasts, points that are two apart differ by more than those that are one apart.
  double correlation = 0;
};

/// The differences between points that are `lag` apart, from the smallest in size.
std::vector<double> sorted_gaps(std::span<const double> values, std::size_t lag) {
  std::vector<double> gaps;
  for (std::size_t index = lag; index < values.size(); ++index) gaps.push_back(values[index] - values[index - lag]);
  std::ranges::sort(gaps, {}, [](double gap) { return std::abs(gap); });
  return gaps;
}

/// That of one point, going by the gaps up to `limit`.
double variance_within(std::vector<double> gaps, double limit, bool without_slope) {
  constexpr double kLeastVariance = 1e-6;
  std::erase_if(gaps, [&](double gap) { return std::abs(gap) > limit; });
  if (gaps.empty()) return kLeastVariance;
  const auto count = static_cast<double>(gaps.size());
  const double slope = without_slope ? std::reduce(gaps.begin(), gaps.end()) / count : 0;
  double squares = 0;
  for (const double gap : gaps) squares += (gap - slope) * (gap - slope);
  return std::max(squares / (2 * count), kLeastVariance);
}

Roughness roughness_of(std::span<const double> values) {
  // Normal noise exceeds this multiple of its upper quintile once in 500.
  constexpr double kBeyondQuintile = 2.4;
  constexpr std::size_t kFewestForCorrelation = 10;
  if (values.size() < kFewestInLevel) return {};
  const std::vector<double> gaps = sorted_gaps(values, 1);
  // Steps and spikes are left out, but they are few: jumps at over a fifth of the commits are the noise.
  const std::size_t few = std::min(std::max(gaps.size() / 5, kFewestInLevel), (gaps.size() - 1) / 2);
  const double limit = kBeyondQuintile * std::abs(gaps[gaps.size() - 1 - few]);
  // Neighbouring differences overlap, which leaves about two thirds of their degrees of freedom.
  Roughness found{std::sqrt(variance_within(gaps, limit, false)), 2 * static_cast<double>(gaps.size()) / 3};
  if (values.size() >= kFewestForCorrelation)
    found.correlation = variance_within(sorted_gaps(values, 2), limit, true) / variance_within(gaps, limit, true) - 1;
  return found;
}

/// Noise that lasts longer than this cannot be told from creep.
double within_reason(double correlation) {
  return std::clamp(correlation, 0.0, 0.7);
}

/// That of an autoregression of order one with these differences between neighbours.
double long_run_deviation(double deviation, double correlation) {
  return deviation * std::sqrt(1 + correlation) / (1 - correlation);
}

/// The series that moves, from each commit to the next, as the median of them all does.
std::vector<double> shared_course(std::span<const NoisySeries> all) {
  constexpr std::size_t kFewestSharing = 3;
  std::map<std::size_t, std::vector<double>> moves;
  for (const NoisySeries& each : all) {
    for (std::size_t index = 1; index < each.values.size(); ++index)
      moves[each.ranks[index]].push_back(each.cost(index) - each.cost(index - 1));
  }
  std::vector<double> course{0};
  for (const auto& [rank, at_commit] : moves) {
    if (at_commit.size() >= kFewestSharing) course.push_back(course.back() + median(at_commit));
  }
  return course;
}

}  // namespace

std::vector<Scatter> scatter_of_each(std::span<const NoisySeries> all) {
  std::vector<Roughness> own;
  std::vector<double> correlations;
  double gaps = 1;
  for (const NoisySeries& each : all) {
    correlations.push_back(own.emplace_back(roughness_of(each.costs())).correlation);
    gaps += static_cast<double>(each.values.size());
  }
  // Less one standard error, so that independent noise is mostly taken as such.
  const double correlation = within_reason(median(correlations) - 1 / std::sqrt(gaps));
  const Roughness shared = roughness_of(shared_course(all));
  std::vector<Scatter> scatters;
  for (const Roughness& each : own) {
    const double by_shared =
        long_run_deviation(std::min(shared.deviation, each.deviation), within_reason(shared.correlation));
    scatters.push_back({each.deviation / std::sqrt(1 - correlation), each.freedom,
                        std::fmax(long_run_deviation(each.deviation, correlation), by_shared)});
  }
  return scatters;
}

}  // namespace beliefbench::tracking
