#include "tracking/rank_tests.hpp"

#include <algorithm>
#include <boost/math/special_functions/binomial.hpp>
#include <cmath>
#include <numeric>

namespace beliefbench::tracking {
namespace {

/// The most additions that an exact distribution may cost.
constexpr double kExactWork = 2e7;

/// Twice each value's rank, so that the mean rank that ties share is whole.
std::vector<std::size_t> doubled_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::size_t> ranks;
  for (const double value : values) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back((first - sorted.begin()) + (end - sorted.begin()) + 1);
  }
  return ranks;
}

/// The chance of a sum of doubled ranks at least `excess` above its mean, with a continuity correction.
double normal_tail(double excess, double variance) {
  return variance > 0 ? 0.5 * std::erfc((excess - 1) / std::sqrt(2 * variance)) : 1;
}

double share_from(const std::vector<double>& ways, std::size_t first) {
  return std::accumulate(ways.begin() + first, ways.end(), 0.0) / std::accumulate(ways.begin(), ways.end(), 0.0);
}

/// The chance that `count` ranks drawn without replacement sum to `observed` or more.
double exact_draw_tail(const std::vector<std::size_t>& ranks, std::size_t count, std::size_t observed) {
  const std::size_t most = 2 * ranks.size() * count;
  std::vector<std::vector<double>> ways(count + 1, std::vector<double>(most + 1));
  ways[0][0] = 1;
  for (const std::size_t rank : ranks) {
    for (std::size_t drawn = count; drawn > 0; --drawn) {
      for (std::size_t sum = rank; sum <= most; ++sum) ways[drawn][sum] += ways[drawn - 1][sum - rank];
    }
  }
  return share_from(ways[count], observed);
}

}  // namespace

double rank_sum_p(std::span<const double> larger, std::span<const double> smaller) {
  if (larger.empty() || smaller.empty()) return 1;
  // Drawing the shorter sample is cheaper, and mirroring the values keeps the tail the upper one.
  const bool mirrored = smaller.size() < larger.size();
  std::vector<double> pooled;
  for (const double value : mirrored ? smaller : larger) pooled.push_back(mirrored ? -value : value);
  const std::size_t count = pooled.size();
  for (const double value : mirrored ? larger : smaller) pooled.push_back(mirrored ? -value : value);

  const std::vector<std::size_t> ranks = doubled_ranks(pooled);
  const std::size_t observed = std::accumulate(ranks.begin(), ranks.begin() + count, std::size_t{0});
  const auto total = static_cast<double>(ranks.size());
  if (2 * std::pow(total * count, 2) <= kExactWork) return exact_draw_tail(ranks, count, observed);

  double squares = 0;
  for (const std::size_t rank : ranks) squares += std::pow(rank - (total + 1), 2);
  return normal_tail(observed - count * (total + 1), squares * count * (total - count) / (total * (total - 1)));
}

double signed_rank_p(std::span<const double> differences) {
  std::vector<double> sizes;
  for (const double difference : differences) sizes.push_back(std::abs(difference));
  const std::vector<std::size_t> all_ranks = doubled_ranks(sizes);
  // As Pratt advises, zeros are ranked and then left out.
  std::vector<std::size_t> ranks;
  std::size_t observed = 0;
  for (std::size_t index = 0; index < differences.size(); ++index) {
    if (differences[index] != 0) ranks.push_back(all_ranks[index]);
    if (differences[index] > 0) observed += all_ranks[index];
  }
  const std::size_t most = std::accumulate(ranks.begin(), ranks.end(), std::size_t{0});
  if (static_cast<double>(most) * ranks.size() > kExactWork) {
    const double squares = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0);
    return normal_tail(observed - most / 2.0, squares / 4);
  }
  std::vector<double> ways(most + 1);
  ways[0] = 1;
  for (const std::size_t rank : ranks) {
    for (std::size_t sum = most; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return share_from(ways, observed);
}

std::size_t repetitions_to_reach(double level) {
  unsigned repetitions = 1;
  // The least p-value is that of one order among all.
  while (1 / boost::math::binomial_coefficient<double>(2 * repetitions, repetitions) > level) ++repetitions;
  return repetitions;
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  std::size_t remaining = order.size();
  for (const std::size_t index : order) {
    highest = std::max(highest, p_values[index] * static_cast<double>(remaining--));
    adjusted[index] = std::min(highest, 1.0);
  }
  return adjusted;
}

}  // namespace beliefbench::tracking
