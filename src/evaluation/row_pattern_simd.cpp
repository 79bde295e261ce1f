#include <algorithm>
#include <cmath>

#include "evaluation/row_pattern.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "evaluation/row_pattern_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::evaluation::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE std::uint32_t lane_bits(D d, hn::Mask<D> mask) {
  std::uint8_t bytes[8];
  hn::StoreMaskBits(d, mask, bytes);
  return bytes[0];
}

// Rows are at least one vector long. The last load overlaps the one before, so that none reads past the row.
template <class D>
HWY_INLINE void scan_rows_with(D d, const Layer& layer, RowPattern* patterns) {
  const std::size_t width = layer.units;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t last = width - lanes;
  const auto zero = hn::Zero(d);
  const double* row = layer.weights.data();
  for (std::size_t unit = 0; unit < width; ++unit, row += width) {
    const std::uint32_t others = ((1U << width) - 1) & ~(1U << unit);
    std::uint32_t zeros = lane_bits(d, hn::Eq(hn::LoadU(d, row + last), zero)) << last;
    for (std::size_t at = 0; at < last; at += lanes) zeros |= lane_bits(d, hn::Eq(hn::LoadU(d, row + at), zero)) << at;
    patterns[unit] = {others & ~zeros, 0, 0, 0, 0, 0};
    if (patterns[unit].nonzero == 0) continue;

    const std::size_t first = unit == 0 ? 1 : 0;
    const std::size_t second = width == 2 ? first : (unit <= 1 ? 2 : 1);
    const double size = std::max(std::abs(row[first]), std::abs(row[second]));
    const auto sizes = hn::Set(d, size);
    const auto tail = hn::LoadU(d, row + last);
    std::uint32_t positive = lane_bits(d, hn::Gt(tail, zero)) << last;
    std::uint32_t common = lane_bits(d, hn::Eq(hn::Abs(tail), sizes)) << last;
    for (std::size_t at = 0; at < last; at += lanes) {
      const auto weights = hn::LoadU(d, row + at);
      positive |= lane_bits(d, hn::Gt(weights, zero)) << at;
      common |= lane_bits(d, hn::Eq(hn::Abs(weights), sizes)) << at;
    }
    common &= others;
    const auto commons = static_cast<std::int16_t>(hwy::PopCount(common));
    const auto common_positives = static_cast<std::int16_t>(hwy::PopCount(common & positive));
    patterns[unit] = {others & ~zeros, others & positive, common, commons, common_positives, size};
  }
}

void scan_rows_here(const Layer& layer, RowPattern* patterns) {
  const hn::CappedTag<double, 8> wide;
  if (layer.units >= hn::Lanes(wide)) return scan_rows_with(wide, layer, patterns);
  scan_rows_with(hn::CappedTag<double, 1>(), layer, patterns);
}

}  // namespace beliefbench::evaluation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::evaluation {

HWY_EXPORT(scan_rows_here);

void scan_rows(const Layer& layer, RowPattern* patterns) {
  HWY_DYNAMIC_DISPATCH(scan_rows_here)(layer, patterns);
}

}  // namespace beliefbench::evaluation
#endif
