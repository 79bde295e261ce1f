#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/tracking/measurements.hpp"

namespace beliefbench::tracking {

/// A change in one figure over a run of commits.
struct Change {
  enum Shape {
    kStep,
    kCreep,        ///< A slope, or several steps that are each within the threshold.
    kUnconfirmed,  ///< The last commits stand out, but are too few to tell from a spike.
  };

  Shape shape = kStep;
  std::size_t from = 0;  ///< The last point at the old level.
  std::size_t to = 0;    ///< The first point at the new one.
  double before = 0;
  double after = 0;
  bool worse = true;
  bool recovered = false;  ///< The newest points are back at the old level.

  const char* shape_name() const { return shape == kStep ? "step" : shape == kCreep ? "creep" : "unconfirmed"; }
  bool is_alarm() const { return worse && !recovered && shape != kUnconfirmed; }
};

struct Trend {
  std::vector<Change> changes = {};
  /// Pieces that are straight in logarithms, and where each begins. Empty without noise, or with too few points.
  std::vector<double> fitted = {};
  std::vector<std::size_t> starts = {};
  /// The standard deviation of one point's logarithm, and its degrees of freedom. Unknown for under three points.
  double noise = kUnknown;
  double freedom = kUnknown;
  double critical = kUnknown;  ///< How many deviations make one point stand out.
  /// If the noise would hide a step of the threshold's size even in the middle of the series, about the least that
  /// would show there, as a fraction.
  std::optional<double> hidden_step = {};
  /// Points that were worse by more than the threshold and the noise, for too few commits to be a step.
  std::vector<std::size_t> spikes = {};
};

struct TrendOptions {
  double threshold = 0.1;
  double level = 0.01;    ///< This series' share of the false-alarm rate.
  std::size_t since = 0;  ///< Changes up to this point are left out, though their points still inform the fit.
};

/// A new level counts once this many points have it; fewer are a spike.
inline constexpr std::size_t kFewestInLevel = 3;
inline constexpr std::size_t kFewestForTrend = 2 * kFewestInLevel;
/// A point that is this many times the noise from its neighbours is a spike.
inline constexpr double kSpikeDeviations = 4;

/// Steps and creep in positive values with noise.
Trend noisy_trend(std::span<const double> values, bool more_is_better, const TrendOptions& options);

}  // namespace beliefbench::tracking
