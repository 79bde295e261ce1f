#pragma once

#include <cstdint>
#include <vector>

namespace beliefbench {

/// Adds numbers of the form double * 2^exponent without cancellation, however far apart their sizes are.
class ExactSum {
 public:
  /// Past this size a logit's sigmoid is 0 or 1 in every floating-point type.
  static constexpr long double kSaturated = 1e5L;

  void add(double value, std::int64_t exponent = 0);
  /// The sum, clipped to +-limit, with a relative error of at most two roundings of a long double. Starts anew.
  long double take(long double limit = kSaturated);

 private:
  struct Term {
    std::int64_t mantissa;
    std::int64_t exponent;
  };
  std::vector<Term> terms_;
};

}  // namespace beliefbench
