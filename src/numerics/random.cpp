#include "beliefbench/numerics/random.hpp"

#include <cmath>

namespace beliefbench {

std::uint64_t Random::below(std::uint64_t bound) {
  // The lowest 2^64 mod bound draws would favour small results.
  const std::uint64_t skipped = (0 - bound) % bound;
  while (true) {
    if (const std::uint64_t draw = bits(); draw >= skipped) return draw % bound;
  }
}

double Random::normal() {
  // Marsaglia's polar method.
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    if (const double radius = x * x + y * y; radius < 1) return x * std::sqrt(-2 * std::log(radius) / radius);
  }
}

}  // namespace beliefbench
