#pragma once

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
  /// The logarithm of each earlier commit's value over the level of its day.
  std::vector<double> strays = {};
};

/// `level` is this series' share of the false-alarm rate.
RecentLevel recent_level(const Timeline& timeline, double level);

}  // namespace beliefbench::tracking
