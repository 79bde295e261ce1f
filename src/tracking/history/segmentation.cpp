#include "tracking/history/segmentation.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kFewestInSlope = 10;
/// Of a cut's penalty. With less, steps in short series are called creep; with more, long creep is called a step.
constexpr double kSlopeShare = 0.75;

struct Partition {
  Piece last = {};
  double cost = std::numeric_limits<double>::infinity();
};

/// The cheapest partition of the first `end` values, given those of all shorter prefixes.
Partition best_partition(std::span<const double> values, std::size_t end, const std::vector<Partition>& best,
                         double cut_penalty) {
  Partition winner;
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

    Partition next{{start, end, origin + sum / size}, best[start].cost + cut_penalty + squares - sum * sum / size};
    if (count >= kFewestInSlope) {
      const double covariance = moment + sum * (size - 1) / 2;
      const double slope = covariance / (size * (size * size - 1) / 12);
      const double gain = slope * covariance - kSlopeShare * cut_penalty;
      if (gain > 0) next = {{start, end, next.last.mean, slope}, next.cost - gain};
    }
    if (next.cost < winner.cost) winner = next;
  }
  return winner;
}

}  // namespace

std::vector<Piece> segment(std::span<const double> values, double cut_penalty) {
  std::vector<Partition> best{{.cost = 0}};
  for (std::size_t end = 1; end <= values.size(); ++end) best.push_back(best_partition(values, end, best, cut_penalty));
  std::vector<Piece> pieces;
  for (std::size_t end = values.size(); end > 0; end = best[end].last.start) pieces.push_back(best[end].last);
  std::ranges::reverse(pieces);
  return pieces;
}

}  // namespace beliefbench::tracking
