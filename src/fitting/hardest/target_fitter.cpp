#include "fitting/hardest/target_fitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "fitting/hardest/supports.hpp"

namespace beliefbench::fitting {
namespace {

constexpr std::size_t kKeptOptima = 10;

MeasuredFit measured_fit(FitResult result, const Kernel& target, double tolerance) {
  if (result.cut_short_by == SearchLimit::kRequest) throw Cancelled();
  Evaluation evaluation = evaluate(result.network);
  const Distance error = distance(target, evaluation.kernel);
  return {std::move(result.network), std::move(evaluation.kernel), error.kl, error.tv,
          !(error.tv + evaluation.error_bound <= tolerance)};
}

Kernel square_root(Kernel kernel) {
  for (double& mass : kernel.values()) mass = std::sqrt(mass);
  scale_rows(kernel);
  return kernel;
}

}  // namespace

void FittedTarget::add(MeasuredFit fit) {
  // The error in total variation goes as the root of the KL.
  const auto is_same = [&](const MeasuredFit& other) {
    return distance(other.kernel, fit.kernel).tv < 0.1 * std::sqrt(std::min(other.kl, fit.kl));
  };
  if (const auto same = std::ranges::find_if(optima, is_same); same != optima.end()) {
    if (same->rank() <= fit.rank()) return;
    optima.erase(same);
  }
  const auto place = std::ranges::upper_bound(optima, fit.rank(), {}, &MeasuredFit::rank);
  optima.insert(place, std::move(fit));
  if (optima.size() > kKeptOptima) optima.pop_back();
}

MeasuredFit TargetFitter::from_random(const Kernel& target, int restarts, std::uint64_t seed,
                                      FitObjective objective) const {
  FitOptions own = options;
  own.restarts = restarts;
  own.seed = seed;
  own.objective = objective;
  return measured_fit(fit(architecture, target, own), target, options.tolerance);
}

MeasuredFit TargetFitter::from_flattened(const Kernel& target, int restarts, std::uint64_t seed) const {
  const Kernel flatter = square_root(target);
  return from(from(from_random(square_root(flatter), restarts, seed).network, flatter).network, target);
}

MeasuredFit TargetFitter::from(const Network& start, const Kernel& target) const {
  return measured_fit(fit(start, target, options), target, options.tolerance);
}

}  // namespace beliefbench::fitting
