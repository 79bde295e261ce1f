#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "evaluation/shallow/branches.hpp"

namespace beliefbench::evaluation {

/// The outgoing weights of the units near the search's position, gathered row by row so that a column is contiguous.
/// Each is in units of the power of two of its position's scale.
class ColumnCache {
 public:
  /// A weight that is smaller than this, but not 0, is given as this: it is then off by less than kLeastTerm.
  static constexpr double kLeastTerm = 0x1p-1000;

  ColumnCache(const Layer& output, std::span<const LiveUnit> units, std::span<const WideSize> scales)
      : output_(output),
        units_(units),
        scales_(scales),
        weights_(std::min(kTiles * kTileUnits, units.size()) * output.units) {
    held_.fill(SIZE_MAX);
  }

  const double* at(std::size_t position) {
    const std::size_t tile = position / kTileUnits;
    if (std::exchange(held_[tile % kTiles], tile) != tile) gather(tile * kTileUnits);
    return column(position);
  }

 private:
  static constexpr std::size_t kTiles = 4;
  static constexpr std::size_t kTileUnits = 128;

  double* column(std::size_t position) { return &weights_[position % (kTiles * kTileUnits) * output_.units]; }

  void gather(std::size_t first) {
    for (std::size_t unit = 0; unit < output_.units; ++unit) {
      for (std::size_t position = first; position < std::min(first + kTileUnits, units_.size()); ++position) {
        const std::size_t index = units_[position].index;
        const double weight = output_.row(unit)[index];
        const double term = times_power_of_two(weight, output_.exponent(unit, index) - scales_[position].exponent);
        column(position)[unit] = std::abs(term) < kLeastTerm && weight != 0 ? std::copysign(kLeastTerm, weight) : term;
      }
    }
  }

  const Layer& output_;
  std::span<const LiveUnit> units_;
  std::span<const WideSize> scales_;
  std::vector<double> weights_;
  std::array<std::size_t, kTiles> held_{};
};

}  // namespace beliefbench::evaluation
