#include "tracking/history/recent_level.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tracking/history/segmentation.hpp"

namespace beliefbench::tracking {

namespace {

/// Too few commits to look for a step in, so all count.
RecentLevel level_of_few(RecentLevel recent, const std::vector<double>& logarithms) {
  if (logarithms.size() < kFewestInLevel) return recent;
  const auto size = static_cast<double>(logarithms.size());
  const double mean = std::accumulate(logarithms.begin(), logarithms.end(), 0.0) / size;
  double squares = 0;
  for (const double value : logarithms) squares += (value - mean) * (value - mean);
  recent.noise = std::max(std::sqrt(squares / (size - 1)), kLeastNoise);
  recent.freedom = size - 1;
  return recent;
}

}  // namespace

RecentLevel recent_level(const Timeline& timeline, double level) {
  std::vector<double> values;
  std::vector<double> logarithms;
  for (const Metric& point : timeline.points) {
    values.push_back(point.typical());
    logarithms.push_back(std::log(values.back()));
  }
  if (values.size() < kFewestForTrend)
    return level_of_few({.values = values, .newest = values.back(), .commits = values.size()}, logarithms);

  const Segmentation fit = segment(logarithms, level);
  RecentLevel recent{.newest = values.back(), .noise = fit.noise, .freedom = fit.freedom, .commits = values.size()};
  const auto stray_at = [&](std::size_t index) { return logarithms[index] - fit.fitted[index]; };
  const auto is_spike = [&](std::size_t index) { return std::abs(stray_at(index)) > kSpikeDeviations * fit.noise; };
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (is_spike(index)) {
      if (index + kFewestInLevel <= values.size() && (index == 0 || !is_spike(index - 1)))
        recent.spikes[timeline.commits[index].commit] = stray_at(index);
      continue;
    }
    // On a slope, only the last commits are at today's level.
    const bool is_level =
        std::abs(fit.fitted[index] - fit.fitted.back()) <= fit.noise || index + kFewestInLevel >= values.size();
    if (index >= fit.starts.back() && is_level) recent.values.push_back(values[index]);
  }
  if (recent.values.empty()) recent.values.push_back(std::exp(fit.fitted.back()));
  return recent;
}

}  // namespace beliefbench::tracking
