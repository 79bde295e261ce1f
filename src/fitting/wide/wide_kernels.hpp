#pragma once

#include <cstddef>
#include <span>

namespace beliefbench::fitting {

/// Replaces each logit by its sigmoid, and writes its softplus.
void sigmoids_and_softpluses(std::span<double> logits, double* softpluses);

/// The states of a row share an A, and those of a column a B, so that a unit is on with probability B / (A + B).
struct SlopeRow {
  const double* masses;
  double a;
  /// Where the row's mass times that probability is added.
  double* sum;
};
/// Under this, and with B within e^320 of 1, the product of two sums is a normal number.
inline constexpr double kLargestA = 0x1p510;
inline constexpr std::size_t kSlopeRows = 4;

/// Also adds each column's mass over A + B to `columns`. Rows come in fours, and columns in eights.
void add_slopes(std::span<const SlopeRow> rows, std::span<const double> b, double* columns);

}  // namespace beliefbench::fitting
