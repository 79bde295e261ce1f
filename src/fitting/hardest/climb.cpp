#include "fitting/hardest/climb.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "beliefbench/numerics/random.hpp"
#include "fitting/hardest/supports.hpp"
#include "fitting/stage.hpp"

namespace beliefbench::fitting {
namespace {

// The least KL is a minimum over local optima, so it peaks on ridges where several tie. Steps that shrink whatever they
// gain zigzag up a ridge, where a line search would stop on reaching it.
constexpr double kStrideDecay = 0.85;
constexpr double kLeastStride = 0.004;
// A mass below this share of its row's largest is on its way to 0.
constexpr double kVanishingShare = 1e-3;

/// At the best fit q, the gradient of the least KL in p is that of KL(p || q): log(p / q), less its mean in the row.
/// This moves log p along it, by `stride` in the root mean square under p. Returns false if there is no slope.
bool step_uphill(Kernel& target, const Kernel& fitted, double stride) {
  Kernel slopes(target.k(), target.n());
  double squares = 0;
  for (State y = 0; y < target.rows(); ++y) {
    for (State x = 0; x < target.columns(); ++x) {
      if (target(y, x) > 0) slopes(y, x) = std::log(target(y, x) / std::max(fitted(y, x), kLeastMass));
    }
    const double mean = std::inner_product(target.row(y).begin(), target.row(y).end(), slopes.row(y).begin(), 0.0);
    for (State x = 0; x < target.columns(); ++x) {
      slopes(y, x) -= mean;
      squares += target(y, x) * slopes(y, x) * slopes(y, x);
    }
  }
  if (!(squares > 0)) return false;
  const double scale = stride / std::sqrt(squares / static_cast<double>(target.rows()));
  for (State y = 0; y < target.rows(); ++y) {
    for (State x = 0; x < target.columns(); ++x) target(y, x) *= std::exp(std::clamp(scale * slopes(y, x), -2.0, 2.0));
    const double least = kVanishingShare * std::ranges::max(target.row(y));
    std::ranges::replace_if(
        target.row(y), [&](double mass) { return mass < least; }, 0.0);
  }
  scale_rows(target);
  return true;
}

}  // namespace

FittedTarget climb(FittedTarget start, const TargetFitter& fitter, double stride, std::uint64_t seed) {
  Random random(seed);
  FittedTarget here = std::move(start);
  for (; stride >= kLeastStride; stride *= kStrideDecay) {
    FittedTarget next{here.target};
    if (!step_uphill(next.target, here.best().kernel, stride)) break;
    // All known optima are followed, or the climb would merely run away from one of them.
    for (const MeasuredFit& optimum : here.optima) next.add(fitter.from(optimum.network, next.target));
    next.add(fitter.from_random(next.target, kStartKinds, random.bits()));
    // A target that is fitted has no slope to come back by.
    if (next.best().misses) here = std::move(next);
  }
  return here;
}

}  // namespace beliefbench::fitting
