#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include "evaluation/error_ledger.hpp"

namespace beliefbench::evaluation {

inline constexpr long double kLogOfZero = -std::numeric_limits<long double>::infinity();

/// The most that the sizes of a layer's weights may add up to, so that exponents of Scaled stay finite.
inline constexpr double kLargestSize = 1e300;

/// The error of one "wide" operation on logs of at most this size: on long doubles, counted as no finer than x86's, or
/// on exponents of Scaled, which is exact until they pass 2^53.
inline double wide_error(double size) {
  return size * (size < 1e15 ? std::max(kLongRounding, 0x1p-64) : kRounding);
}

/// mantissa * 2^exponent, where the exponent is a whole number of any size.
struct Scaled {
  double mantissa = 1;
  double exponent = 0;

  /// Within 7 roundings and 3 wide operations, with a mantissa within 2^0.75 of 1. Logs under -1e305 are taken as that.
  static Scaled exp(long double log) {
    const long double bits = std::max(log, -1e305L) * std::numbers::log2e_v<long double>;
    const double whole = std::rint(static_cast<double>(bits));
    return {std::exp(std::clamp(static_cast<double>(bits - whole), -0.75, 0.75) * std::numbers::ln2), whole};
  }
};

/// Scaled numbers for a power of two of consecutive states.
struct ScaledSpan {
  std::span<double> mantissas;
  std::span<double> exponents;

  std::size_t size() const { return mantissas.size(); }
  ScaledSpan part(std::size_t first, std::size_t count) const {
    return {mantissas.subspan(first, count), exponents.subspan(first, count)};
  }
  void multiply(std::size_t index, Scaled factor) const {
    mantissas[index] *= factor.mantissa;
    exponents[index] += factor.exponent;
  }
};

class ScaledArray {
 public:
  explicit ScaledArray(std::size_t size) : values_(2 * size) {}
  ScaledSpan span() {
    return {std::span(values_).first(values_.size() / 2), std::span(values_).last(values_.size() / 2)};
  }

 private:
  std::vector<double> values_;
};

/// Sets table[s] to `first` times the factors of the bits of s, with one rounding for each.
void fill_products(std::span<const Scaled> factors, Scaled first, ScaledSpan table);

/// Writes the values as doubles, scaled so that the largest exponent becomes `top`, and returns that largest exponent.
/// Values whose exponent is more than kKeptExponents under it become 0; the rest are exact. `top` is from 0 to 900.
inline constexpr double kKeptExponents = 990;
double scale_to(ScaledSpan values, double top, double* out);

/// The log of the sum of up to 2^16 values with mantissas within 2^32 of 1, within kLogSumError and 3 wide operations.
/// That is 256 + 256 roundings for sums in two levels, and the library's 4 of a logarithm of at most 34.
inline constexpr double kLogSumError = 700 * kRounding;
long double log_sum(ScaledSpan values);

/// The log of a sum of exponentials.
class LogSum {
 public:
  /// A term this far under the largest is left out.
  static constexpr double kNegligible = 100;

  /// Beside one wide operation on the result. A term's distance from the top is rounded, and then its exponential.
  static double error(double terms) { return (kNegligible + 10) * kRounding + wide_error(1) * (10 * terms + 200); }

  void add(long double log) {
    if (log > top_) {
      sum_ = sum_ * std::exp(top_ - log) + 1;
      top_ = log;
    } else if (matters(log)) {
      sum_ += std::exp(static_cast<double>(log - top_));
    }
  }
  bool matters(long double log) const { return log - top_ > -kNegligible; }
  long double log() const { return top_ + std::log(sum_); }

 private:
  long double top_ = kLogOfZero;
  long double sum_ = 0;
};

}  // namespace beliefbench::evaluation
