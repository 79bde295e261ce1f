#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace beliefbench::tracking {

/// A straight line through the points [start, end).
struct Piece {
  std::size_t start = 0;
  std::size_t end = 0;
  double mean = 0;
  double slope = 0;

  std::size_t length() const { return end - start; }
  double at(std::size_t index) const {
    return mean + slope * (static_cast<double>(index) - static_cast<double>(start + end - 1) / 2);
  }
};

/// The flat and sloping pieces with the least sum of squares and penalties. It is exact, and takes quadratic time
/// (Jackson and others, "An algorithm for optimal partitioning of data on an interval").
std::vector<Piece> segment(std::span<const double> values, double cut_penalty);

}  // namespace beliefbench::tracking
