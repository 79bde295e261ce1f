#include "beliefbench/tracking/changes.hpp"

#include <algorithm>
#include <cmath>

#include "beliefbench/tracking/finding.hpp"
#include "tracking/history/segmentation.hpp"

namespace beliefbench::tracking {
namespace {

/// Finds changes in the fitted logarithms of a cost, and reports them in the figure's own terms.
class ChangeFinder {
 public:
  ChangeFinder(const Segmentation& fit, double sign, double threshold)
      : fit_(fit), sign_(sign), limit_(std::log1p(threshold)) {}

  std::vector<Change> steps_and_creep(std::size_t since) const {
    std::vector<Change> changes;
    std::size_t first = since;
    for (const std::size_t start : fit_.starts) {
      if (start <= since || std::abs(fit_.fitted[start] - fit_.fitted[start - 1]) <= limit_) continue;
      add_creep(first, start, changes);
      changes.push_back(change(Change::kStep, start - 1, start, fit_.fitted[start]));
      first = start;
    }
    add_creep(first, fit_.fitted.size(), changes);
    return changes;
  }

  void add_unconfirmed(const std::vector<double>& costs, std::size_t since, std::vector<Change>& changes) const {
    const double usual = fit_.fitted.back() + std::max(limit_, fit_.critical * fit_.noise);
    std::size_t first = costs.size();
    while (first > since + 1 && costs[first - 1] > usual) --first;
    if (first == costs.size()) return;
    changes.push_back(change(Change::kUnconfirmed, first - 1, first, costs.back()));
    changes.back().recovered = false;
  }

 private:
  Change change(Change::Shape shape, std::size_t from, std::size_t to, double after) const {
    const double before = fit_.fitted[from];
    const bool worse = after > before;
    return {shape,
            from,
            to,
            std::exp(sign_ * before),
            std::exp(sign_ * after),
            worse,
            worse && fit_.fitted.back() - before < limit_ / 2};
  }

  /// Each climb or descent past the threshold in [first, end), from one turning point to the next.
  void add_creep(std::size_t first, std::size_t end, std::vector<Change>& changes) const {
    const std::vector<double>& level = fit_.fitted;
    std::size_t lowest = first;
    std::size_t highest = first;
    std::optional<Change> open;
    for (std::size_t index = first + 1; index < end; ++index) {
      if (level[index] <= level[lowest]) lowest = index;
      if (level[index] >= level[highest]) highest = index;
      if (level[highest] - level[lowest] <= limit_) continue;
      const std::size_t from = std::min(lowest, highest);
      const std::size_t to = std::max(lowest, highest);
      if (!open || open->from != from || level[to] != level[open->to])
        open = change(Change::kCreep, from, to, level[to]);
      if (std::abs(level[index] - level[to]) <= limit_) continue;
      // It has turned back by more than the threshold: look again from the turning point.
      changes.push_back(*open);
      open.reset();
      lowest = highest = index = to;
    }
    if (open) changes.push_back(*open);
  }

  const Segmentation& fit_;
  double sign_;
  double limit_;
};

}  // namespace

Trend noisy_trend(std::span<const double> values, bool more_is_better, const TrendOptions& options) {
  if (values.size() < kFewestForTrend) return {};
  const double sign = more_is_better ? -1 : 1;
  std::vector<double> costs;
  for (const double value : values) costs.push_back(sign * std::log(value));
  const Segmentation fit = segment(costs, options.level);
  const ChangeFinder finder(fit, sign, options.threshold);
  Trend trend{finder.steps_and_creep(options.since)};
  finder.add_unconfirmed(costs, options.since, trend.changes);
  for (const double cost : fit.fitted) trend.fitted.push_back(std::exp(sign * cost));
  trend.noise = fit.noise;
  const double limit = std::log1p(options.threshold);
  const double least_step = 2 * fit.critical * fit.noise / std::sqrt(static_cast<double>(costs.size()));
  if (least_step > limit) trend.hidden_step = std::expm1(least_step);
  for (std::size_t index = 0; index < costs.size(); ++index) {
    if (costs[index] - fit.fitted[index] > std::max(limit, kSpikeDeviations * fit.noise)) trend.spikes.push_back(index);
  }
  return trend;
}

Trend exact_trend(std::span<const Metric> points, const TrendOptions& options) {
  Trend trend;
  const auto judge = [&](std::size_t from, std::size_t to) {
    return judge_at_once(points[from], points[to], options.threshold);
  };
  std::size_t anchor = options.since;
  for (std::size_t index = anchor + 1; index < points.size(); ++index) {
    const std::size_t from = judge(index - 1, index) != Verdict::kUnchanged ? index - 1 : anchor;
    const Verdict verdict = judge(from, index);
    if (verdict == Verdict::kUnchanged) continue;
    const bool worse = verdict == Verdict::kWorse;
    trend.changes.push_back({from + 1 == index ? Change::kStep : Change::kCreep, from, index, points[from].typical(),
                             points[index].typical(), worse,
                             worse && judge(from, points.size() - 1) != Verdict::kWorse});
    anchor = index;
  }
  return trend;
}

}  // namespace beliefbench::tracking
