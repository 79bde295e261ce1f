#pragma once

#include <span>

namespace beliefbench {

/// Kahan's sum: for terms of one sign, the error does not grow with their number.
inline double accurate_sum(std::span<const double> terms) {
  double sum = 0;
  double excess = 0;
  for (const double term : terms) {
    const double corrected = term - excess;
    const double next = sum + corrected;
    excess = (next - sum) - corrected;
    sum = next;
  }
  return sum;
}

}  // namespace beliefbench
