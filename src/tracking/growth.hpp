#pragma once

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// Cases whose names differ in one number are a family, and a figure of theirs grows as some power of that number. Adds
/// one finding for each such exponent that changed. The cases have their verdicts, and that of the largest must bear
/// the change out, so no comparison fails that would have passed.
void judge_growth(Comparison& comparison);

}  // namespace beliefbench::tracking
