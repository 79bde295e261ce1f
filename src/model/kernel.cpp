#include "beliefbench/model/kernel.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "numerics/accurate_sum.hpp"

namespace beliefbench {

void check_kernel_size(int k, int n) {
  if (k < 0 || n < 1) throw InputError(fmt::format("a kernel needs k >= 0 and n >= 1, not k = {} and n = {}", k, n));
  if (n > kMaxKernelBits - k) {
    throw TooLarge(fmt::format("k = {} and n = {} are too large: n + k may be at most {}", k, n, kMaxKernelBits));
  }
}

Kernel::Kernel(int k, int n) : k_(k), n_(n) {
  check_kernel_size(k, n);
  values_.resize(state_count(k + n));
}

Kernel::Kernel(int k, int n, std::vector<double> values) : k_(k), n_(n), values_(std::move(values)) {
  check_kernel_size(k, n);
  if (values_.size() != state_count(k + n)) {
    throw InputError(fmt::format("a kernel with k = {} and n = {} has {} entries, not {}", k, n, state_count(k + n),
                                 values_.size()));
  }
}

namespace {

bool columns_sum_to_one(const Kernel& kernel, double allowed) {
  for (State x = 0; x < kernel.columns(); ++x) {
    double sum = 0;
    for (State y = 0; y < kernel.rows(); ++y) sum += kernel(y, x);
    if (!(std::abs(sum - 1) <= allowed)) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> normalise_rows(Kernel& kernel, double allowed) {
  for (State y = 0; y < kernel.rows(); ++y) {
    const std::span<double> row = kernel.row(y);
    for (State x = 0; x < row.size(); ++x) {
      if (row[x] >= 0 && std::isfinite(row[x])) continue;
      return fmt::format("holds {} in row {}, column {}, but a probability is finite, not NaN and not negative", row[x],
                         y, x);
    }
    const double sum = accurate_sum(row);
    if (!(std::abs(sum - 1) <= allowed)) {
      return fmt::format("has rows that do not sum to 1: row {} sums to {}, and may be off by {:g}{}", y, sum, allowed,
                         columns_sum_to_one(kernel, allowed) ? "; its columns do, so write the transpose" : "");
    }
    // A row that is right to rounding keeps its bits, and so its hash.
    if (std::abs(sum - 1) <= 1e-14) continue;
    for (double& value : row) value /= sum;
  }
  return std::nullopt;
}

}  // namespace beliefbench
