#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// A format for weights and biases.
struct Precision {
  enum Kind { kExact, kFloat64, kFloat32, kFloat16, kBfloat16, kFixed, kFloat };

  Kind kind = kExact;
  /// The bits of one weight; -1 if exact.
  std::int64_t bits = -1;
  /// Of those, the exponent's; 0 unless it is floating point.
  std::int64_t exponent_bits = 0;

  /// Whole multiples of a step, up to 2^(bits - 1) - 1 in size. Each layer, and the RBM, has its own step: the least
  /// power of two that fits its largest weight or bias. Throws InputError for fewer than 2 bits.
  static Precision fixed(std::int64_t bits);
  /// IEEE 754's binary format with these fields and a sign bit. Throws InputError for fewer than 2 and 1 bits.
  static Precision floating(std::int64_t exponent_bits, std::int64_t fraction_bits);
  /// Reads what name() gives, such as "float32", "float:8:23" or "fixed:12", or throws InputError.
  static Precision parse(std::string_view name);
  std::string name() const;

  /// Floating point only: log2 of the first size that it cannot hold, and of its least positive number.
  std::int64_t log2_overflow() const { return std::int64_t{1} << (exponent_bits - 1); }
  std::int64_t log2_least_step() const { return 2 - log2_overflow() - fraction_bits(); }
  std::int64_t fraction_bits() const { return bits - 1 - exponent_bits; }
};

/// The network with each weight and bias rounded to the nearest value of the format, ties to even, as its layers are
/// made. Throws Unsupported if one overflows.
std::unique_ptr<Network> rounded(std::shared_ptr<const Network> network, Precision precision);

inline constexpr double kMaxNoise = 1e100;

/// The network with normal noise on every weight and bias, zeros too. It follows from the seed and the weight's place.
std::unique_ptr<Network> with_noise(std::shared_ptr<const Network> network, double deviation, std::uint64_t seed);

}  // namespace beliefbench
