#include "numerics/matrix_product.hpp"

#include <hwy/targets.h>

#include "numerics/simd_target.hpp"

namespace beliefbench {

// Each is cmake/eigen_product.cmake's build of eigen_product.cc under other -m flags.
void add_product_baseline(const MatrixFactor& left, const MatrixFactor& right, double* result);
void add_product_avx2(const MatrixFactor& left, const MatrixFactor& right, double* result);
void add_product_avx512(const MatrixFactor& left, const MatrixFactor& right, double* result);

void add_matrix_product(const MatrixFactor& left, const MatrixFactor& right, double* result) {
#ifdef BELIEFBENCH_X86_PRODUCTS
  // Highway gives the better targets the lower bits.
  const std::int64_t target = chosen_simd_target();
  if (target <= HWY_AVX3) return add_product_avx512(left, right, result);
  if (target == HWY_AVX2) return add_product_avx2(left, right, result);
#endif
  add_product_baseline(left, right, result);
}

}  // namespace beliefbench
