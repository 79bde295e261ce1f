#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace beliefbench {

/// The bits of a layer, with its first unit in bit 0.
using State = std::uint64_t;

/// The largest n + k of a kernel that is held in memory.
inline constexpr int kMaxKernelBits = 30;

constexpr std::size_t state_count(int bits) {
  return std::size_t{1} << bits;
}

constexpr State unit_mask(int unit) {
  return State{1} << unit;
}

constexpr int bit_of(State state, int unit) {
  return static_cast<int>((state >> unit) & 1U);
}

struct KernelShape {
  int k = 0;
  int n = 0;

  bool operator==(const KernelShape&) const = default;
};

/// Throws InputError unless k >= 0 and n >= 1, and TooLarge past kMaxKernelBits.
void check_kernel_size(int k, int n);

/// A Markov kernel p(x | y) from k bits to n bits, with one row for each y. k = 0 is a plain distribution.
class Kernel {
 public:
  Kernel() = default;
  /// All zeros. Throws as check_kernel_size() does.
  Kernel(int k, int n);
  /// Takes 2^k rows of 2^n values.
  Kernel(int k, int n, std::vector<double> values);

  int k() const { return k_; }
  int n() const { return n_; }
  std::size_t rows() const { return state_count(k_); }
  std::size_t columns() const { return state_count(n_); }

  double operator()(State y, State x) const { return values_[(y << n_) + x]; }
  double& operator()(State y, State x) { return values_[(y << n_) + x]; }
  std::span<const double> row(State y) const { return values().subspan(y << n_, columns()); }
  std::span<double> row(State y) { return values().subspan(y << n_, columns()); }
  std::span<const double> values() const { return values_; }
  std::span<double> values() { return values_; }

  bool operator==(const Kernel&) const = default;

 private:
  int k_ = 0;
  int n_ = 0;
  std::vector<double> values_;
};

/// Scales rows that miss a sum of 1 by no more than `allowed`. If the values are no kernel, it says why, in words that
/// follow their name: "holds -1 in row 0, ...".
std::optional<std::string> normalise_rows(Kernel& kernel, double allowed);

/// How far a row's sum may miss 1 if its values were stored in floats of this size.
constexpr double allowed_rounding(std::size_t bytes) {
  return bytes >= sizeof(double) ? 1e-6 : bytes >= sizeof(float) ? 1e-5 : 2e-3;
}

}  // namespace beliefbench
