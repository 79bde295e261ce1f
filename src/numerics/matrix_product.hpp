#pragma once

#include <cstddef>

namespace beliefbench {

/// A row-major matrix as it is stored, to be used as it is or transposed.
struct MatrixFactor {
  const double* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;
  bool transposed = false;
};

/// Adds left * right to the row-major `result`, on one thread, with Eigen built for the widest SIMD that Highway
/// allows.
void add_matrix_product(const MatrixFactor& left, const MatrixFactor& right, double* result);

}  // namespace beliefbench
