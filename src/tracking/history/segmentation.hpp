#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace beliefbench::tracking {

inline constexpr double kLeastNoise = 1e-3;
/// A point that is this many times the noise from its neighbours is a spike.
inline constexpr double kSpikeDeviations = 4;

/// A noisy series with the noise taken out.
struct Segmentation {
  std::vector<double> fitted;
  std::vector<std::size_t> starts;  ///< Where each piece begins.
  double noise = 0;                 ///< The standard deviation of one point.
  double freedom = 0;               ///< Of that estimate.
  double critical = 0;              ///< How many deviations make one point stand out.
};

/// Splits a series into flat and sloping pieces by penalised least squares, solved exactly (Jackson and others, "An
/// algorithm for optimal partitioning of data on an interval"). A cut must gain as much as a t test at `level`,
/// corrected for the places where it could be, would ask. Takes time quadratic in the length, which must be at least
/// 2 kFewestInLevel.
Segmentation segment(std::span<const double> values, double level);

}  // namespace beliefbench::tracking
