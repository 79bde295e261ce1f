#include "beliefbench/tracking/changes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tracking/history/segmentation.hpp"

namespace beliefbench::tracking {
namespace {

using Stretch = std::pair<std::size_t, std::size_t>;

/// Each climb or descent past `limit` in [first, end), from one turning point to the next.
std::vector<Stretch> creeps(const std::vector<double>& level, std::size_t first, std::size_t end, double limit) {
  std::vector<Stretch> found;
  std::size_t lowest = first;
  std::size_t highest = first;
  bool is_open = false;
  for (std::size_t index = first + 1; index < end; ++index) {
    if (level[index] <= level[lowest]) lowest = index;
    if (level[index] >= level[highest]) highest = index;
    if (level[highest] - level[lowest] <= limit) continue;
    const auto [from, to] = std::minmax({lowest, highest});
    if (!std::exchange(is_open, true)) found.emplace_back(from, to);
    if (found.back().first != from || level[to] != level[found.back().second]) found.back() = {from, to};
    if (std::abs(level[index] - level[to]) <= limit) continue;
    // It has turned back by more than the limit: look again from the turning point.
    is_open = false;
    lowest = highest = index = to;
  }
  return found;
}

}  // namespace

Trend noisy_trend(std::span<const double> values, bool more_is_better, const TrendOptions& options) {
  Trend trend = segment(values, options.level);
  if (trend.fitted.empty()) return trend;
  const auto cost = [&](double value) { return (more_is_better ? -1 : 1) * std::log(value); };
  std::vector<double> level(values.size());
  std::ranges::transform(trend.fitted, level.begin(), cost);
  const double limit = std::log1p(options.threshold);
  const auto add = [&](Change::Shape shape, std::size_t from, std::size_t to) {
    const bool worse = level[to] > level[from];
    trend.changes.push_back({shape, from, to, trend.fitted[from], trend.fitted[to], worse,
                             worse && level.back() - level[from] < limit / 2});
  };
  std::size_t first = options.since;
  for (const std::size_t start : trend.starts) {
    if (start <= options.since || std::abs(level[start] - level[start - 1]) <= limit) continue;
    for (const auto& [from, to] : creeps(level, std::exchange(first, start), start, limit))
      add(Change::kCreep, from, to);
    add(Change::kStep, start - 1, start);
  }
  for (const auto& [from, to] : creeps(level, first, values.size(), limit)) add(Change::kCreep, from, to);

  const double usual = level.back() + std::max(limit, trend.critical * trend.noise);
  std::size_t odd = values.size();
  while (odd > options.since + 1 && cost(values[odd - 1]) > usual) --odd;
  if (odd < values.size())
    trend.changes.push_back({Change::kUnconfirmed, odd - 1, odd, trend.fitted[odd - 1], values.back()});

  const double least_step = 2 * trend.critical * trend.noise / std::sqrt(static_cast<double>(values.size()));
  if (least_step > limit) trend.hidden_step = std::expm1(least_step);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (cost(values[index]) - level[index] > std::max(limit, kSpikeDeviations * trend.noise))
      trend.spikes.push_back(index);
  }
  return trend;
}

}  // namespace beliefbench::tracking
