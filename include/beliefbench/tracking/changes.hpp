#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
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
  double before = 0;     ///< Each level is the value of one of its points.
  double after = 0;
  bool worse = true;
  bool recovered = false;   ///< Later points came back to the old level.
  std::string excuse = {};  ///< Any other reason why it is no alarm.

  const char* shape_name() const { return shape == kStep ? "step" : shape == kCreep ? "creep" : "unconfirmed"; }
  bool is_alarm() const { return worse && !recovered && excuse.empty() && shape != kUnconfirmed; }
};

/// Points that stood out from the level on both sides of them.
struct Swing {
  std::size_t first = 0;  ///< The ranks of its first and last commits.
  std::size_t last = 0;
  std::size_t length = 0;
  double size = 0;  ///< The logarithm of its ratio to that level, positive if it was worse.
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
  std::vector<Swing> swings = {};
};

struct TrendOptions {
  double threshold = 0.1;
  double level = 0.01;    ///< This series' share of the false-alarm rate.
  std::size_t since = 0;  ///< Changes up to this point are left out, though their points still inform the fit.
};

/// Positive values with noise, oldest first.
struct NoisySeries {
  std::vector<double> values = {};
  std::vector<std::size_t> ranks = {};  ///< Of their commits.
  double worse_sign = 1;                ///< -1 if more is better.
  TrendOptions options = {};

  /// A logarithm that rises as the figure gets worse.
  double cost(std::size_t index) const { return worse_sign * std::log(values[index]); }
  std::vector<double> costs() const;
};

/// A new level counts once this many points have it, unless it is too far from the old one to be a spike.
inline constexpr std::size_t kFewestInLevel = 3;
inline constexpr std::size_t kFewestForTrend = 2 * kFewestInLevel;
/// A point that is this many times the noise from its neighbours is a spike.
inline constexpr double kSpikeDeviations = 4;

/// Steps and creep in series of one clock on one machine, each of which tells about the noise of the others.
std::vector<Trend> noisy_trends(std::span<const NoisySeries> all);
/// The same for a series on its own.
Trend noisy_trend(std::span<const double> values, bool more_is_better, const TrendOptions& options);

}  // namespace beliefbench::tracking
