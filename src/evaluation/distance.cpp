#include "beliefbench/evaluation/distance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench {
namespace {

// p log(p / q) - p + q, which is never negative, so that a sum of such terms does not cancel.
double divergence_term(double p, double q) {
  if (p == 0) return q;
  const double excess = (q - p) / p;
  if (std::abs(excess) < 1e-4) return p * excess * excess * (1.0 / 2 - excess * (1.0 / 3 - excess / 4));
  if (std::abs(excess) < 0.5) return p * (excess - std::log1p(excess));
  return p * (std::log(p) - std::log(q)) - p + q;
}

// `tv` and `kl` hold plain sums here.
Distance distance_over(std::span<const double> target, std::span<const double> actual) {
  Distance part;
  for (std::size_t index = 0; index < target.size(); ++index) {
    const double gap = std::abs(target[index] - actual[index]);
    part.tv += gap / 2;
    part.kl += divergence_term(target[index], actual[index]);
    part.max_abs = std::max(part.max_abs, gap);
    if (target[index] > 0) part.least_supported = std::min(part.least_supported, actual[index]);
  }
  return part;
}

}  // namespace

Distance distance(const Kernel& target, const Kernel& actual) {
  if (target.k() != actual.k() || target.n() != actual.n()) {
    throw InputError(fmt::format("the target has k = {} and n = {}, but the network has k = {} and n = {}", target.k(),
                                 target.n(), actual.k(), actual.n()));
  }
  const std::size_t block = std::min<std::size_t>(target.columns(), 1 << 12);
  const std::size_t blocks_in_row = target.columns() / block;
  std::vector<Distance> parts(target.rows() * blocks_in_row);
  parallel_for(parts.size(), [&](std::size_t index) {
    parts[index] =
        distance_over(target.values().subspan(index * block, block), actual.values().subspan(index * block, block));
  });
  Distance total;
  const auto rows = static_cast<double>(target.rows());
  for (State y = 0; y < target.rows(); ++y) {
    double row_tv = 0;
    for (const Distance& part : std::span(parts).subspan(y * blocks_in_row, blocks_in_row)) {
      row_tv += part.tv;
      total.kl += part.kl / rows;
      total.max_abs = std::max(total.max_abs, part.max_abs);
      total.least_supported = std::min(total.least_supported, part.least_supported);
    }
    total.tv = std::max(total.tv, row_tv);
    total.tv_mean += row_tv / rows;
  }
  return total;
}

}  // namespace beliefbench
