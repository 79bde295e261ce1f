#include "beliefbench/model/kernel.hpp"

#include <fmt/core.h>

#include <utility>

#include "beliefbench/model/errors.hpp"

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

}  // namespace beliefbench
