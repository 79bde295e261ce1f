#pragma once

#include <cstdint>
#include <random>

namespace beliefbench {

/// Seeded random numbers that do not depend on the standard library: its engines are specified to the bit, but its
/// distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  /// Uniform on the whole numbers below `bound`, which must be positive.
  std::uint64_t below(std::uint64_t bound);
  double normal();

 private:
  std::mt19937_64 engine_;
};

}  // namespace beliefbench
