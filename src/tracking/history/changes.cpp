#include "beliefbench/tracking/changes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "tracking/history/levels.hpp"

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

/// The t statistic of the points at two levels, each clipped to lie between them. It is small if either side often
/// visits the other's level, as a timing with two speeds does, and no spike weighs more than one such visit.
double separation(const NoisySeries& series, const std::vector<double>& level, std::size_t from, std::size_t to) {
  const double low = std::min(level[from], level[to]);
  const double height = std::abs(level[to] - level[from]);
  const auto side = [&](std::size_t centre) {
    const auto is_near = [&](std::size_t index) { return std::abs(level[index] - level[centre]) < height / 3; };
    std::size_t first = centre;
    while (first > 0 && is_near(first - 1)) --first;
    std::vector<double> clipped;
    for (std::size_t index = first; index < level.size() && is_near(index); ++index)
      clipped.push_back(std::clamp(series.cost(index) - low, 0.0, height));
    const auto count = static_cast<double>(clipped.size());
    const double mean = std::reduce(clipped.begin(), clipped.end()) / count;
    double squares = 0;
    for (const double value : clipped) squares += (value - mean) * (value - mean);
    return std::tuple(count, mean, squares / std::max(count - 1, 1.0));
  };
  const auto [old_count, old_mean, old_variance] = side(from);
  const auto [new_count, new_mean, new_variance] = side(to);
  // A short side may be steady by chance.
  const double pooled = (old_count * old_variance + new_count * new_variance) / (old_count + new_count);
  return std::abs(new_mean - old_mean) /
         std::sqrt(std::max(old_variance, pooled) / old_count + std::max(new_variance, pooled) / new_count);
}

void add_changes(Trend& trend, const NoisySeries& series) {
  std::vector<double> level = trend.fitted;
  for (double& value : level) value = series.worse_sign * std::log(value);
  const std::size_t since = series.options.since;
  const double limit = std::log1p(series.options.threshold);
  const auto measured = [&](std::size_t index) { return measured_level(trend, series.values, index); };
  const auto add = [&](Change::Shape shape, std::size_t from, std::size_t to) {
    const bool worse = level[to] > level[from];
    if (separation(series, level, from, to) > trend.critical) {
      trend.changes.push_back({shape, from, to, measured(from), measured(to), worse});
    } else if (worse && shape == Change::kStep && to == trend.starts.back()) {
      trend.changes.push_back({Change::kUnconfirmed, from, to, measured(from), measured(to)});
    }
  };
  std::size_t first = since;
  for (const std::size_t start : trend.starts) {
    if (start <= since || std::abs(level[start] - level[start - 1]) <= limit) continue;
    for (const auto& [from, to] : creeps(level, std::exchange(first, start), start, limit))
      add(Change::kCreep, from, to);
    add(Change::kStep, start - 1, start);
  }
  for (const auto& [from, to] : creeps(level, first, level.size(), limit)) add(Change::kCreep, from, to);
  mark_recoveries(trend.changes, level.size() - 1,
                  [&](std::size_t from, std::size_t to) { return level[to] - level[from] < limit / 2; });

  const double usual = level.back() + std::max(limit, trend.critical * trend.noise);
  std::size_t odd = level.size();
  while (odd > since + 1 && series.cost(odd - 1) > usual) --odd;
  if (odd < level.size())
    trend.changes.push_back({Change::kUnconfirmed, odd - 1, odd, measured(odd - 1), series.values.back()});
  for (std::size_t index = 0; index < level.size(); ++index) {
    if (series.cost(index) - level[index] > std::max(limit, kSpikeDeviations * trend.noise))
      trend.spikes.push_back(index);
  }
}

}  // namespace

std::vector<double> NoisySeries::costs() const {
  std::vector<double> all(values.size());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = cost(index);
  return all;
}

std::vector<Trend> noisy_trends(std::span<const NoisySeries> all) {
  const auto is_plain = [](const Change& each) {
    return each.is_alarm() && is_beyond_spikes(std::log(each.after / each.before));
  };
  std::vector<Trend> trends = fit_levels(all);
  for (std::size_t index = 0; index < all.size(); ++index) {
    Trend& trend = trends[index];
    if (!trend.fitted.empty()) add_changes(trend, all[index]);
    if (trend.fitted.size() < kFewestForTrend && std::ranges::none_of(trend.changes, is_plain))
      trend = {.noise = trend.noise, .freedom = trend.freedom, .swings = trend.swings};
  }
  return trends;
}

Trend noisy_trend(std::span<const double> values, bool more_is_better, const TrendOptions& options) {
  NoisySeries series{
      {values.begin(), values.end()}, std::vector<std::size_t>(values.size()), more_is_better ? -1.0 : 1.0, options};
  std::iota(series.ranks.begin(), series.ranks.end(), 0);
  return noisy_trends({&series, 1}).front();
}

}  // namespace beliefbench::tracking
