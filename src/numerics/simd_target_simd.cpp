#include "numerics/simd_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/simd_target_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace beliefbench::HWY_NAMESPACE {

std::int64_t this_target() {
  return HWY_TARGET;
}

}  // namespace beliefbench::HWY_NAMESPACE

#if HWY_ONCE
namespace beliefbench {

HWY_EXPORT(this_target);

std::int64_t chosen_simd_target() {
  return HWY_DYNAMIC_DISPATCH(this_target)();
}

}  // namespace beliefbench
#endif
