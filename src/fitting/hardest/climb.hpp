#pragma once

#include <cstdint>

#include "fitting/hardest/target_fitter.hpp"

namespace beliefbench::fitting {

/// Moves mass within a target's support so as to raise its least KL, and returns where that ends. The first step
/// changes the logarithms of the masses by about `stride`, and the later ones by less and less.
FittedTarget climb(FittedTarget start, const TargetFitter& fitter, double stride, std::uint64_t seed);

}  // namespace beliefbench::fitting
