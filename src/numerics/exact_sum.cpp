#include "numerics/exact_sum.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace beliefbench {
namespace {

constexpr int kMantissaBits = 53;
// Up to 2^40 terms this far under the sum so far change it by less than 2^-120 of itself.
constexpr std::int64_t kNegligibleGap = kMantissaBits + 40 + 120;

}  // namespace

void ExactSum::add(double value, std::int64_t exponent) {
  if (value == 0) return;
  int own_exponent = 0;
  const double fraction = std::frexp(value, &own_exponent);
  terms_.push_back({static_cast<std::int64_t>(fraction * 0x1p53), exponent + own_exponent - kMantissaBits});
}

long double ExactSum::take(long double limit) {
  // From the largest down, the integer sum either cancels or soon dwarfs what is left, so it never needs many bits.
  std::sort(terms_.begin(), terms_.end(), [](const Term& a, const Term& b) { return a.exponent > b.exponent; });
  boost::multiprecision::int256_t sum = 0;
  std::int64_t exponent = 0;
  for (const Term& term : terms_) {
    if (sum != 0) {
      const std::int64_t shift = exponent - term.exponent;
      if (msb(abs(sum)) + shift > kNegligibleGap) break;
      sum *= boost::multiprecision::int256_t(1) << shift;
    }
    sum += term.mantissa;
    exponent = term.exponent;
  }
  terms_.clear();
  const auto scale = static_cast<int>(std::clamp<std::int64_t>(exponent, -20000, 16000));
  return std::clamp(std::ldexp(sum.convert_to<long double>(), scale), -limit, limit);
}

}  // namespace beliefbench
