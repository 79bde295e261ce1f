#pragma once

#include <cstdint>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench {

/// Up to this n + k a target is always made into a kernel.
inline constexpr int kAlwaysListedBits = 22;

/// Whether samples of `bits` columns are better scored by a sum over the states of `summed_units` than by a kernel.
constexpr bool prefers_samples(std::int64_t bits, std::int64_t summed_units) {
  return bits > kMaxKernelBits || (bits > kAlwaysListedBits && summed_units < bits);
}

}  // namespace beliefbench
