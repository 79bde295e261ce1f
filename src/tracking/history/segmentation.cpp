#include "tracking/history/segmentation.hpp"

#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <limits>

#include "beliefbench/tracking/ratio.hpp"
#include "numerics/median.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kFewestInSlope = 10;
constexpr double kLeastNoise = 1e-3;

/// From the differences between neighbours, which steps and creep hardly touch. The median sets the scale at which
/// a difference is a step or a spike; the mean square of the others is the more precise estimate.
double noise_of(std::span<const double> values) {
  std::vector<double> gaps;
  for (std::size_t index = 1; index < values.size(); ++index)
    gaps.push_back(std::abs(values[index] - values[index - 1]));
  const double limit = 3.5 * 1.4826 * median(gaps);
  std::erase_if(gaps, [&](double gap) { return gap > limit; });
  double squares = 0;
  for (const double gap : gaps) squares += gap * gap;
  return std::max(std::sqrt(squares / (2.0 * static_cast<double>(gaps.size()))), kLeastNoise);
}

/// A running median keeps the edge of a step, so only spikes are far from it. They are replaced by it.
std::vector<double> without_spikes(std::span<const double> values, double noise) {
  constexpr std::size_t kWindow = 2 * kFewestInLevel - 1;
  std::vector<double> cleaned(values.begin(), values.end());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::size_t first = std::min(index - std::min(index, kWindow / 2), values.size() - kWindow);
    const double centre = median({values.begin() + first, values.begin() + first + kWindow});
    if (std::abs(values[index] - centre) > kSpikeDeviations * noise) cleaned[index] = centre;
  }
  return cleaned;
}

struct Piece {
  std::size_t start = 0;
  double mean = 0;
  double slope = 0;
  double cost = std::numeric_limits<double>::infinity();  ///< Of the whole series up to this piece's end.
};

/// The last piece of the cheapest partition of the first `end` values, given those of all shorter prefixes.
Piece best_last_piece(const std::vector<double>& values, std::size_t end, const std::vector<Piece>& best,
                      double cut_penalty) {
  Piece winner;
  double sum = 0;
  double squares = 0;
  double moment = 0;
  // Measuring from the last value and the last place keeps the sums small.
  const double origin = values[end - 1];
  for (std::size_t count = 1; count <= end; ++count) {
    const std::size_t start = end - count;
    const auto size = static_cast<double>(count);
    const double value = values[start] - origin;
    sum += value;
    squares += value * value;
    moment -= (size - 1) * value;
    if (count < kFewestInLevel) continue;

    Piece piece{start, origin + sum / size, 0, best[start].cost + cut_penalty + squares - sum * sum / size};
    if (count >= kFewestInSlope) {
      const double covariance = moment + sum * (size - 1) / 2;
      const double slope = covariance / (size * (size * size - 1) / 12);
      const double gain = slope * covariance - cut_penalty / 2;
      if (gain > 0) piece = {start, piece.mean, slope, piece.cost - gain};
    }
    if (piece.cost < winner.cost) winner = piece;
  }
  return winner;
}

}  // namespace

Trend segment(std::span<const double> values, double level) {
  std::vector<double> logarithms(values.size());
  std::ranges::transform(values, logarithms.begin(), [](double value) { return std::log(value); });
  const auto size = static_cast<double>(values.size());
  if (values.size() < kFewestInLevel) return {};
  if (values.size() < kFewestForTrend)
    return {.noise = std::max(std::sqrt(boost::math::statistics::sample_variance(logarithms)), kLeastNoise),
            .freedom = size - 1};
  // Neighbouring differences overlap, which leaves about two thirds of their degrees of freedom.
  Trend trend{
      .fitted = std::vector<double>(values.size()), .noise = noise_of(logarithms), .freedom = 2 * (size - 1) / 3};
  trend.critical = student_critical_value(trend.freedom, level / (2 * size));

  const std::vector<double> cleaned = without_spikes(logarithms, trend.noise);
  std::vector<Piece> best{{.cost = 0}};
  for (std::size_t end = 1; end <= values.size(); ++end)
    best.push_back(best_last_piece(cleaned, end, best, std::pow(trend.critical * trend.noise, 2)));
  for (std::size_t end = values.size(); end > 0; end = best[end].start) {
    const Piece& piece = best[end];
    const double middle = static_cast<double>(piece.start + end - 1) / 2;
    for (std::size_t index = piece.start; index < end; ++index)
      trend.fitted[index] = std::exp(piece.mean + piece.slope * (static_cast<double>(index) - middle));
    trend.starts.insert(trend.starts.begin(), piece.start);
  }
  return trend;
}

}  // namespace beliefbench::tracking
