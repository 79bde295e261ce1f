#pragma once

#include <cstddef>

#include "beliefbench/numerics/sigmoid.hpp"

namespace beliefbench::fitting {

/// Extends a table of products over some bits by one more, which becomes the highest.
inline void add_highest_bit(double* table, std::size_t size, UnitOdds factors) {
  for (std::size_t index = 0; index < size; ++index) {
    table[size + index] = table[index] * factors.on;
    table[index] *= factors.off;
  }
}

/// Sums the highest bit out of a table of 2 * half entries, and returns the sum of those in which it was on.
inline double sum_out_highest_bit(double* table, std::size_t half) {
  double on = 0;
  for (std::size_t index = 0; index < half; ++index) {
    on += table[half + index];
    table[index] += table[half + index];
  }
  return on;
}

}  // namespace beliefbench::fitting
