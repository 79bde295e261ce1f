#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include "beliefbench/tracking/measurements.hpp"
#include "beliefbench/tracking/ratio.hpp"

namespace beliefbench::tracking {

/// In the order in which reports list them.
enum class Verdict { kSlower, kWorse, kVanished, kInconclusive, kFaster, kBetter, kAdded, kSkipped, kSame, kUnchanged };

const char* verdict_name(Verdict verdict);
bool is_regression(Verdict verdict);

/// One figure of one case, before and after.
struct Finding {
  std::string case_id = {};
  std::string case_name = {};
  Metric before = {};
  Metric after = {};
  double threshold = kUnknown;
  Verdict verdict = Verdict::kInconclusive;
  LogRatio log_ratio = {};
  double p_value = kUnknown;  ///< In the direction of the change, and corrected.
  std::size_t needed = 0;     ///< Repetitions a side, if there were too few.
  std::string note = {};
  /// False if the two sides measure different things, so that no number of samples would help.
  bool is_comparable = true;
  bool is_listed = true;  ///< Otherwise only JSON has it.
  /// True if twice the old value would have been a regression. It matters only if the verdict is inconclusive.
  bool sees_doubling = false;
  double swing_bar = 0;  ///< The logarithm of the least change that the machine's swings cannot be blamed for.
  bool is_counted_in_family = false;  ///< A finding on its family's growth stands for it.

  /// True if statistics are to judge it.
  bool is_testable() const { return is_noisy(after.quantity) && is_comparable; }
  /// The same, and both sides have a value.
  bool has_timings() const { return is_testable() && !std::isnan(log_ratio.estimate); }
  /// On the side that has fewer.
  std::size_t repetitions() const { return std::min(before.repetitions(), after.repetitions()); }
  /// Takes it out of the judging.
  void set_aside(Verdict given, std::string reason);
};

/// kWorse, kBetter or kUnchanged, for a figure that needs no statistics. `bound` is that of both values together. One
/// that is free of noise has no threshold.
Verdict judge_at_once(const Quantity& quantity, double before, double after, double bound, double threshold);

/// The verdict on a noisy figure whose `log_ratio` and `p_value` are known.
Verdict judge_noisy(const Finding& finding, double alpha);

/// About how many repetitions would settle an inconclusive figure at the test's `level`, if the estimate held.
std::size_t repetitions_to_settle(const Finding& finding, double level);

}  // namespace beliefbench::tracking
