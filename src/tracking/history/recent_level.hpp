#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// Where a timing has stood since its last step, and how much one commit strays from that by chance.
struct RecentLevel {
  std::vector<double> values = {};  ///< Of the commits at that level, without the spikes.
  double newest = kUnknown;         ///< Even if it is a spike.
  /// The standard deviation of one commit's logarithm, and its degrees of freedom. Unknown for under three commits.
  double noise = kUnknown;
  double freedom = kUnknown;
  std::size_t commits = 0;  ///< All that were looked at, before the step too.
  /// Each spike that is over, by its first commit: the logarithm of its ratio to the level of the day.
  std::map<std::string, double> spikes = {};
};

/// `level` is this series' share of the false-alarm rate.
RecentLevel recent_level(const Timeline& timeline, double level);

/// By the case's id and the figure's name.
using RecentLevels = std::map<std::pair<std::string, std::string>, RecentLevel>;

}  // namespace beliefbench::tracking
