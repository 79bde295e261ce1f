#pragma once

#include <array>
#include <cstddef>

namespace beliefbench::evaluation {

/// Complex numbers at a run of the quadrature's nodes, small enough for the first-level cache.
struct NodeValues {
  static constexpr std::size_t kBits = 9;
  static constexpr std::size_t kCount = std::size_t{1} << kBits;
  alignas(64) std::array<double, kCount> real;
  alignas(64) std::array<double, kCount> imaginary;
};

/// The nodes t = (first + 1/2) step, (first + 3/2) step, ..., of which the first `count` are used: a power of two, at
/// least 8.
struct Nodes {
  double step;
  std::size_t first;
  std::size_t count;
};

/// Multiplies `values` by off + on * exp(i t weight). Each factor is within kPhaseRoundings roundings of that, apart
/// from 3 roundings of the angle t * weight.
void multiply_by_unit(const Nodes& nodes, double off, double on, double weight, NodeValues& values);

/// The sum over the nodes of the imaginary part of values * exp(i t shift).
double sum_of_shifted_sines(const Nodes& nodes, double shift, const NodeValues& values);

/// A phase is a product of at most kBits + 1 factors, each a sine and a cosine. A factor and its product take fewer
/// than 8 roundings, and 8 more cover its use.
inline constexpr double kPhaseRoundings = 8 * (NodeValues::kBits + 2);

}  // namespace beliefbench::evaluation
