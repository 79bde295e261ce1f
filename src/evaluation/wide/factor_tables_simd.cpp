#include <hwy/cache_control.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "evaluation/wide/factor_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "evaluation/wide/factor_tables_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::evaluation::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kPanel = StateFactors::kPanel;
constexpr std::size_t kGroup = StateFactors::kGroup;
using FactorLanes = hn::CappedTag<double, kPanel>;
using Factors = hn::Vec<FactorLanes>;

HWY_INLINE void multiply_pair(double high, Factors left_low, Factors right_low, Factors& left, Factors& right) {
  const Factors highs = hn::Set(FactorLanes(), high);
  left = hn::Mul(left, hn::Add(highs, left_low));
  right = hn::Mul(right, hn::Add(highs, right_low));
}

HWY_INLINE void move_exponent(Factors& product, double* exponents) {
  const FactorLanes d;
  const hn::RebindToUnsigned<FactorLanes> bits;
  // Under the exponent of 2^52, the lowest bits read as a whole number.
  const Factors field = hn::Or(hn::BitCast(d, hn::ShiftRight<52>(hn::BitCast(bits, product))), hn::Set(d, 0x1p52));
  hn::StoreU(hn::Add(hn::LoadU(d, exponents), hn::Sub(field, hn::Set(d, 0x1p52 + 1023))), d, exponents);
  product = hn::Or(hn::And(product, hn::BitCast(d, hn::Set(bits, (std::uint64_t{1} << 52U) - 1))), hn::Set(d, 1));
}

// Four rows by two vectors: eight products hide the multiplication's latency, and fit in sixteen registers.
HWY_INLINE void multiply_tile(const FactorChunk& chunk, const double* highs, const double* left_lows,
                              const double* right_lows, double* mantissas, double* exponents) {
  const FactorLanes d;
  const std::size_t row = chunk.lows;
  const std::size_t right = hn::Lanes(d);
  Factors l0 = hn::LoadU(d, mantissas), r0 = hn::LoadU(d, mantissas + right);
  Factors l1 = hn::LoadU(d, mantissas + row), r1 = hn::LoadU(d, mantissas + row + right);
  Factors l2 = hn::LoadU(d, mantissas + 2 * row), r2 = hn::LoadU(d, mantissas + 2 * row + right);
  Factors l3 = hn::LoadU(d, mantissas + 3 * row), r3 = hn::LoadU(d, mantissas + 3 * row + right);
  std::size_t unit = 0;
  for (const std::size_t stop : chunk.stops) {
#pragma GCC unroll 4
    for (; unit < stop; ++unit) {
      const Factors left_low = hn::Load(d, left_lows + unit * kPanel);
      const Factors right_low = hn::Load(d, right_lows + unit * kPanel);
      multiply_pair(highs[unit * kGroup], left_low, right_low, l0, r0);
      multiply_pair(highs[unit * kGroup + 1], left_low, right_low, l1, r1);
      multiply_pair(highs[unit * kGroup + 2], left_low, right_low, l2, r2);
      multiply_pair(highs[unit * kGroup + 3], left_low, right_low, l3, r3);
    }
    move_exponent(l0, exponents), move_exponent(r0, exponents + right);
    move_exponent(l1, exponents + row), move_exponent(r1, exponents + row + right);
    move_exponent(l2, exponents + 2 * row), move_exponent(r2, exponents + 2 * row + right);
    move_exponent(l3, exponents + 3 * row), move_exponent(r3, exponents + 3 * row + right);
  }
  hn::StoreU(l0, d, mantissas), hn::StoreU(r0, d, mantissas + right);
  hn::StoreU(l1, d, mantissas + row), hn::StoreU(r1, d, mantissas + row + right);
  hn::StoreU(l2, d, mantissas + 2 * row), hn::StoreU(r2, d, mantissas + 2 * row + right);
  hn::StoreU(l3, d, mantissas + 3 * row), hn::StoreU(r3, d, mantissas + 3 * row + right);
}

void multiply_factors_here(const FactorChunk& chunk, const ScaledSpan& products) {
  const std::size_t lanes = hn::Lanes(FactorLanes());
  const std::size_t units = chunk.tops.size();
  const hn::CappedTag<double, kGroup> group;
  HWY_ALIGN double highs[kUnitsInChunk << StateFactors::kMiddleBits];
  for (std::size_t row = 0; row < chunk.rows; row += kGroup) {
    const double* middle = chunk.middle + row * chunk.all_units;
    for (std::size_t unit = 0; unit < units; ++unit) {
      for (std::size_t at = unit * kGroup; at < (unit + 1) * kGroup; at += hn::Lanes(group))
        hn::Store(hn::Mul(hn::LoadU(group, middle + at), hn::Set(group, chunk.tops[unit])), group,
                  highs + row * units + at);
    }
  }
  const auto lows_at = [&](std::size_t state) {
    return chunk.low + state / kPanel * kPanel * chunk.all_units + state % kPanel;
  };
  // A panel of B stays in the first cache while the rows of A go by.
  for (std::size_t state = 0; state < chunk.lows; state += 2 * lanes) {
    for (std::size_t row = 0; row < chunk.rows; row += kGroup) {
      const std::size_t at = row * chunk.lows + state;
      // The rows are too far apart for the hardware to see the next tile coming.
      for (std::size_t next = row + kGroup; next < std::min(row + 2 * kGroup, chunk.rows); ++next) {
        hwy::Prefetch(&products.mantissas[next * chunk.lows + state]);
        hwy::Prefetch(&products.exponents[next * chunk.lows + state]);
      }
      multiply_tile(chunk, highs + row * units, lows_at(state), lows_at(state + lanes), &products.mantissas[at],
                    &products.exponents[at]);
    }
  }
}

}  // namespace beliefbench::evaluation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::evaluation {

HWY_EXPORT(multiply_factors_here);

void multiply_factors(const FactorChunk& chunk, ScaledSpan products) {
  HWY_DYNAMIC_DISPATCH(multiply_factors_here)(chunk, products);
}

}  // namespace beliefbench::evaluation
#endif
