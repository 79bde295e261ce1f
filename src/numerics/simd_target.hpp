#pragma once

#include <cstdint>

namespace beliefbench {

/// The Highway target that run-time dispatch picks, as an HWY_* bit.
std::int64_t chosen_simd_target();

}  // namespace beliefbench
