// Compiled once for each instruction set, with BELIEFBENCH_PRODUCT naming the function and Eigen's namespace renamed.

#include <Eigen/Core>

#include "numerics/matrix_product.hpp"

namespace beliefbench {

void BELIEFBENCH_PRODUCT(const MatrixFactor& left, const MatrixFactor& right, double* result) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const Matrix> a(left.data, left.rows, left.columns);
  const Eigen::Map<const Matrix> b(right.data, right.rows, right.columns);
  Eigen::Map<Matrix> sum(result, left.transposed ? a.cols() : a.rows(), right.transposed ? b.rows() : b.cols());
  if (left.transposed && right.transposed) {
    sum.noalias() += a.transpose() * b.transpose();
  } else if (left.transposed) {
    sum.noalias() += a.transpose() * b;
  } else if (right.transposed) {
    sum.noalias() += a * b.transpose();
  } else {
    sum.noalias() += a * b;
  }
}

}  // namespace beliefbench
