#include "targets/draws.hpp"

#include <cmath>
#include <numbers>

namespace beliefbench::draws {

double portable_log(double x) {
  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  // log f = 2 (s + s^3 / 3 + s^5 / 5 + ...) with s = (f - 1) / (f + 1), which is under 0.18 in size.
  const double s = (fraction - 1) / (fraction + 1);
  double series = 0;
#pragma GCC unroll 11
  for (int power = 21; power >= 1; power -= 2) series = series * (s * s) + 1.0 / power;
  return exponent * std::numbers::ln2 + 2 * s * series;
}

double portable_exp(double x) {
  if (x < -746) return 0;
  // log 2 in two parts, the first short enough for its multiples to be exact.
  constexpr double kLogTwoHigh = 0x1.62e42feep-1;
  constexpr double kLogTwoLow = 0x1.a39ef35793c76p-33;
  const int exponent = static_cast<int>(x * std::numbers::log2e - 0.5);
  const double rest = (x - exponent * kLogTwoHigh) - exponent * kLogTwoLow;
  double series = 1;
#pragma GCC unroll 13
  for (int power = 13; power >= 1; --power) series = 1 + series * (rest * (1.0 / power));
  return std::ldexp(series, exponent);
}

double exponential(Random& random) {
  return -portable_log(random.uniform());
}

double normal(Random& random) {
  // Kinderman and Monahan's ratio of uniforms, which mostly needs no logarithm.
  constexpr double kWidth = 1.7156;  // Just over sqrt(8 / e).
  while (true) {
    const double u = random.uniform();
    const double x = kWidth * (random.uniform() - 0.5) / u;
    if (x * x <= 4 * (1 - u) || x * x <= -4 * portable_log(u)) return x;
  }
}

double scaled_gamma(Random& random, double shape) {
  // Marsaglia and Tsang, "A Simple Method for Generating Gamma Variables", without the final factor d.
  const double d = shape - 1.0 / 3;
  const double c = 1 / (3 * std::sqrt(d));
  while (true) {
    const double x = normal(random);
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = random.uniform();
    if (u < 1 - 0.0331 * (x * x) * (x * x)) return v;
    if (portable_log(u) < x * x / 2 + d * (1 - v + portable_log(v))) return v;
  }
}

}  // namespace beliefbench::draws
