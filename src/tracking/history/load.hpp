#pragma once

#include <span>
#include <vector>

#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// How a wall time is judged on a machine that kept it waiting for a core.
struct Allowance {
  std::vector<double> factors = {};    ///< The load at each point. Empty if it did not wait.
  const Timeline* stand_in = nullptr;  ///< Its case's CPU time, if the history has it.
};

/// One for each timeline. The load at a commit is the factor by which the median case's wall time outgrew its CPU time.
/// It counts only where it is erratic, since a new sleep or lock parts the clocks too, but steadily.
std::vector<Allowance> allowances_for_load(std::span<const Timeline> timelines);

/// The wall times over the load, and with `beyond_cpu` over the CPU times too: what neither of those explains.
std::vector<double> unexplained(const Timeline& wall, const Allowance& allowance, bool beyond_cpu);

/// Takes a trend that was found in `judged` back to the times that were measured, and keeps the changes that those
/// show.
void restore_wall_times(Timeline& wall, std::span<const double> judged, double threshold);

}  // namespace beliefbench::tracking
