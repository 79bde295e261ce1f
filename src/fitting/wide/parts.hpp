#pragma once

#include <bit>
#include <cstddef>
#include <span>

#include "numerics/matrix_product.hpp"

namespace beliefbench::fitting {

/// A sum is split into at most this many parts, which are added in order, so that any team gives the same bits.
inline constexpr std::size_t kMostParts = 32;

/// Adds to `result` each stretch of its size.
inline void add_parts(std::span<const double> parts, std::span<double> result) {
  for (std::size_t first = 0; first < parts.size(); first += result.size()) {
    for (std::size_t index = 0; index < result.size(); ++index) result[index] += parts[first + index];
  }
}

/// Adds to sums[j] the values of the states that have bit j, and returns the total. It overwrites the values.
inline double add_bit_sums(std::span<double> values, double* sums) {
  for (auto bit = std::bit_width(values.size()) - 1; bit-- > 0;) {
    const std::size_t half = std::size_t{1} << bit;
    double upper = 0;
    for (std::size_t state = 0; state < half; ++state) {
      upper += values[half + state];
      values[state] += values[half + state];
    }
    sums[bit] += upper;
  }
  return values[0];
}

inline MatrixFactor factor_of(const double* data, std::size_t rows, std::size_t columns, bool transposed = false) {
  return {data, static_cast<std::ptrdiff_t>(rows), static_cast<std::ptrdiff_t>(columns), transposed};
}

}  // namespace beliefbench::fitting
