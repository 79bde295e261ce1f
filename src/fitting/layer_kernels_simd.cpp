#include "fitting/layer_kernels.hpp"

// A strip is held in an array of vectors, which vectors of unknown size do not allow.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fitting/layer_kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::fitting::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kWidth = hn::MaxLanes(kTag);
constexpr std::size_t kVectors = kStripLanes / kWidth;

HWY_INLINE Vector load(const Strip& strip, std::size_t vector) {
  return hn::Load(kTag, strip.lanes + vector * kWidth);
}

HWY_INLINE void store(Vector value, Strip& strip, std::size_t vector) {
  hn::Store(value, kTag, strip.lanes + vector * kWidth);
}

void normalise_odds(const ScaledOdds& odds, StripOdds& result) {
  const Vector off = hn::Set(kTag, odds.off);
  const Vector scale = hn::Set(kTag, odds.on);
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Vector on = scale * hn::LoadU(kTag, odds.lanes + v * kWidth);
    const Vector reciprocal = hn::Set(kTag, 1.0) / (off + on);
    store(off * reciprocal, result.off, v);
    store(on * reciprocal, result.on, v);
  }
}

void expand_products(std::span<const StripOdds> units, Strip* table) {
  std::size_t size = 1;
  for (const StripOdds& unit : units) {
    for (std::size_t state = 0; state < size; ++state) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Vector product = load(table[state], v);
        store(product * load(unit.on, v), table[size + state], v);
        store(product * load(unit.off, v), table[state], v);
      }
    }
    size *= 2;
  }
}

void add_inner_products(const SparsePattern& pattern, const Strip* rows, const Strip* columns, double* sums) {
  const std::uint32_t* column_of = pattern.columns.data();
  for (std::size_t r = 0; r + 1 < pattern.starts.size(); ++r) {
    Vector row[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) row[v] = load(rows[r], v);
    for (std::size_t entry = pattern.starts[r], end = pattern.starts[r + 1]; entry < end; ++entry) {
      const Strip& column = columns[column_of[entry]];
      // Two sums, since one would wait on itself.
      Vector even = row[0] * load(column, 0);
      Vector odd = row[1] * load(column, 1);
#pragma GCC unroll 8
      for (std::size_t v = 2; v < kVectors; v += 2) {
        even = hn::MulAdd(row[v], load(column, v), even);
        odd = hn::MulAdd(row[v + 1], load(column, v + 1), odd);
      }
      sums[entry] += hn::GetLane(hn::SumOfLanes(kTag, even + odd));
    }
  }
}

void gather_flows(const SparsePattern& pattern, const double* weights, const Strip* rows, const Strip* columns,
                  Strip* flows) {
  const std::uint32_t* column_of = pattern.columns.data();
  for (std::size_t r = 0; r + 1 < pattern.starts.size(); ++r) {
    Vector sum[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) sum[v] = hn::Zero(kTag);
    for (std::size_t entry = pattern.starts[r], end = pattern.starts[r + 1]; entry < end; ++entry) {
      const Strip& column = columns[column_of[entry]];
      const Vector weight = hn::Set(kTag, weights[entry]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) sum[v] = hn::MulAdd(weight, load(column, v), sum[v]);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) store(sum[v] * load(rows[r], v), flows[r], v);
  }
}

void fold_flows(std::span<const StripOdds> units, Strip* flows, Strip* slopes) {
  for (std::size_t unit = units.size(); unit-- > 0;) {
    const std::size_t half = std::size_t{1} << unit;
    for (std::size_t v = 0; v < kVectors; ++v) {
      Vector when_off = hn::Zero(kTag);
      Vector when_on = hn::Zero(kTag);
      for (std::size_t state = 0; state < half; ++state) {
        const Vector off = load(flows[state], v);
        const Vector on = load(flows[half + state], v);
        when_off += off;
        when_on += on;
        store(off + on, flows[state], v);
      }
      const Vector slope = when_on * load(units[unit].off, v) - when_off * load(units[unit].on, v);
      store(load(slopes[unit], v) + slope, slopes[unit], v);
    }
  }
}

double add_strip(const Strip& strip, double* sums) {
  Vector total = hn::Zero(kTag);
  for (std::size_t v = 0; v < kVectors; ++v) {
    total += load(strip, v);
    hn::StoreU(hn::LoadU(kTag, sums + v * kWidth) + load(strip, v), kTag, sums + v * kWidth);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, total));
}

}  // namespace beliefbench::fitting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::fitting {

HWY_EXPORT(normalise_odds);
HWY_EXPORT(expand_products);
HWY_EXPORT(add_inner_products);
HWY_EXPORT(gather_flows);
HWY_EXPORT(fold_flows);
HWY_EXPORT(add_strip);

void normalise_odds(const ScaledOdds& odds, StripOdds& result) {
  HWY_DYNAMIC_DISPATCH(normalise_odds)(odds, result);
}

void expand_products(std::span<const StripOdds> units, Strip* table) {
  HWY_DYNAMIC_DISPATCH(expand_products)(units, table);
}

void add_inner_products(const SparsePattern& pattern, const Strip* rows, const Strip* columns, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_inner_products)(pattern, rows, columns, sums);
}

void gather_flows(const SparsePattern& pattern, const double* weights, const Strip* rows, const Strip* columns,
                  Strip* flows) {
  HWY_DYNAMIC_DISPATCH(gather_flows)(pattern, weights, rows, columns, flows);
}

void fold_flows(std::span<const StripOdds> units, Strip* flows, Strip* slopes) {
  HWY_DYNAMIC_DISPATCH(fold_flows)(units, flows, slopes);
}

double add_strip(const Strip& strip, double* sums) {
  return HWY_DYNAMIC_DISPATCH(add_strip)(strip, sums);
}

}  // namespace beliefbench::fitting
#endif
