#include <algorithm>
#include <cmath>
#include <numbers>

#include "evaluation/wide/scaled.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "evaluation/wide/scaled_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::evaluation::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Sizes are powers of two, so they are either whole vectors or very short.
using ManyLanes = hn::CappedTag<double, 8>;
using OneLane = hn::CappedTag<double, 1>;
constexpr std::size_t kLeastForVectors = 16;

template <class D>
HWY_INLINE double largest_exponent(D d, ScaledSpan values) {
  const double* exponents = values.exponents.data();
  const std::size_t half = values.size() / 2;
  auto first = hn::LoadU(d, exponents);
  auto second = first;
  for (std::size_t at = 0; at < half; at += hn::Lanes(d)) {
    first = hn::Max(first, hn::LoadU(d, exponents + at));
    second = hn::Max(second, hn::LoadU(d, exponents + half + at));
  }
  return hn::GetLane(hn::MaxOfLanes(d, hn::Max(first, second)));
}

template <class D>
HWY_INLINE hn::Vec<D> scaled_at(D d, ScaledSpan values, std::size_t at, double largest, double top) {
  const auto below = hn::Sub(hn::LoadU(d, &values.exponents[at]), hn::Set(d, largest));
  // Adding 2^52 puts a whole number in the lowest bits.
  const auto biased = hn::BitCast(hn::RebindToUnsigned<D>(), hn::Add(below, hn::Set(d, 0x1p52 + 1023 + top)));
  const auto power =
      hn::IfThenZeroElse(hn::Lt(below, hn::Set(d, -kKeptExponents)), hn::BitCast(d, hn::ShiftLeft<52>(biased)));
  return hn::Mul(hn::LoadU(d, &values.mantissas[at]), power);
}

template <class D>
HWY_INLINE double scale_with(D d, ScaledSpan values, double top, double* out) {
  const double largest = largest_exponent(d, values);
  for (std::size_t at = 0; at < values.size(); at += hn::Lanes(d))
    hn::StoreU(scaled_at(d, values, at, largest, top), d, out + at);
  return largest;
}

template <class D>
HWY_INLINE long double log_sum_with(D d, ScaledSpan values) {
  const double largest = largest_exponent(d, values);
  const std::size_t stretch = std::min<std::size_t>(values.size(), 256);
  double sum = 0;
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    auto part = hn::Zero(d);
    for (std::size_t at = first; at < first + stretch; at += hn::Lanes(d))
      part = hn::Add(part, scaled_at(d, values, at, largest, 0));
    sum += hn::GetLane(hn::SumOfLanes(d, part));
  }
  return std::log(sum) + largest * std::numbers::ln2_v<long double>;
}

template <class D>
HWY_INLINE void double_table(D d, ScaledSpan table, std::size_t size, Scaled factor) {
  for (std::size_t at = 0; at < size; at += hn::Lanes(d)) {
    hn::StoreU(hn::Mul(hn::LoadU(d, &table.mantissas[at]), hn::Set(d, factor.mantissa)), d,
               &table.mantissas[size + at]);
    hn::StoreU(hn::Add(hn::LoadU(d, &table.exponents[at]), hn::Set(d, factor.exponent)), d,
               &table.exponents[size + at]);
  }
}

void fill_products_here(const Scaled* factors, Scaled first, const ScaledSpan& table) {
  table.mantissas[0] = first.mantissa;
  table.exponents[0] = first.exponent;
  std::size_t size = 1;
  for (; size < std::min(table.size(), kLeastForVectors); size *= 2) double_table(OneLane(), table, size, *factors++);
  for (; size < table.size(); size *= 2) double_table(ManyLanes(), table, size, *factors++);
}

double scale_to_here(const ScaledSpan& values, double top, double* out) {
  if (values.size() < kLeastForVectors) return scale_with(OneLane(), values, top, out);
  return scale_with(ManyLanes(), values, top, out);
}

long double log_sum_here(const ScaledSpan& values) {
  return values.size() < kLeastForVectors ? log_sum_with(OneLane(), values) : log_sum_with(ManyLanes(), values);
}

}  // namespace beliefbench::evaluation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::evaluation {

HWY_EXPORT(fill_products_here);
HWY_EXPORT(scale_to_here);
HWY_EXPORT(log_sum_here);

void fill_products(std::span<const Scaled> factors, Scaled first, ScaledSpan table) {
  HWY_DYNAMIC_DISPATCH(fill_products_here)(factors.data(), first, table);
}

double scale_to(ScaledSpan values, double top, double* out) {
  return HWY_DYNAMIC_DISPATCH(scale_to_here)(values, top, out);
}

long double log_sum(ScaledSpan values) {
  return HWY_DYNAMIC_DISPATCH(log_sum_here)(values);
}

}  // namespace beliefbench::evaluation
#endif
