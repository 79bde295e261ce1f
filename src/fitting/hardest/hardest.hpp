#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/model/kernel.hpp"
#include "fitting/hardest/target_fitter.hpp"

namespace beliefbench::fitting {

inline constexpr int kFinalistRestarts = 2048;

struct HardestOptions {
  /// The random starts that the result must withstand.
  int restarts = kFinalistRestarts;
  /// These are as in FitOptions. A target that is fitted within the tolerance is not hard.
  std::optional<int> iterations = std::nullopt;
  std::uint64_t seed = 1;
  double tolerance = 1e-6;
  double max_seconds = std::numeric_limits<double>::infinity();
  double max_bytes = 0x1p32;
  std::function<bool()> stop_requested = {};
  /// Gets a stage's steps that are done, all its steps and its name; often, and from one thread at a time.
  std::function<void(int, int, const std::string&)> on_progress = {};
};

struct HardestResult {
  FittedTarget hardest;
  /// The random starts that it had.
  int restarts = 0;
  int targets_tried = 0;
  bool tried_all_supports = false;
  /// Whether the target passed the whole check, if it is missed; or else whether the search ran to its end.
  bool is_decided = false;
  /// kIterations if more steps still better the best fit.
  SearchLimit cut_short_by = SearchLimit::kNone;
  /// One line on how it was cut short, or nothing.
  std::string remark = {};
};

/// Searches for the target whose best fit has the largest KL; docs/hardest.md says how. Unless it is cut short, the
/// result has the same bits on any number of threads. Throws TooLarge at once if the size is over its limits, and like
/// fit() if it is ended before any target is fitted.
HardestResult find_hardest(std::string_view architecture, KernelShape shape, const HardestOptions& options = {});

}  // namespace beliefbench::fitting
