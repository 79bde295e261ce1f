#pragma once

#include <functional>
#include <optional>
#include <span>

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// Measures each of the given cases once, and maybe others; all cases if none is given. Returns nothing if that takes
/// more than `seconds`.
using Sampler = std::function<std::optional<Measurements>(std::span<const MeasuredCase* const> cases, double seconds)>;

/// Surveys both programs once, which also warms them up, and then samples them in the order old, new, new, old until
/// each verdict is clear or the time is up. Neighbours in that order form a pair, so drift cancels.
Comparison compare_by_alternation(const Sampler& old_program, const Sampler& new_program, const Criteria& criteria,
                                  const ProgramOptions& options);

}  // namespace beliefbench::tracking
