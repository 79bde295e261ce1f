#include "fitting/trial.hpp"

#include <cmath>

#include "fitting/minimise.hpp"

namespace beliefbench::fitting {
namespace {

// A trial has stalled if this many steps take less than this share off the loss.
constexpr int kStallSteps = 100;
constexpr double kStallShare = 1e-5;
// The steps allowed without a better validation loss.
constexpr int kPatience = 150;
// Leaves the evaluator room for its bound, so that it too finds the tolerance met.
constexpr double kToleranceShare = 0.9;

double add_weight_decay(const TrialSettings& settings, std::span<const double> point, std::span<double> gradient) {
  if (settings.weight_decay == 0) return 0;
  double penalty = 0;
  for (std::size_t index = 0; index < point.size(); ++index) {
    const double slope = settings.weight_decay * settings.decayed[index] * point[index];
    gradient[index] += slope;
    penalty += slope * point[index] / 2;
  }
  return penalty;
}

}  // namespace

void run_trial(Objective& objective, const TrialSettings& settings, Candidate& best) {
  Figures latest;
  const auto loss = [&](std::span<const double> point, std::span<double> gradient) {
    latest = objective.evaluate(point, gradient);
    return latest.kl + add_weight_decay(settings, point, gradient);
  };
  double earlier_loss = std::numeric_limits<double>::infinity();
  const auto observe = [&](int iteration, std::span<const double> point, double value) {
    const bool validates = !std::isnan(latest.validation_log_likelihood);
    const double score = validates ? -latest.validation_log_likelihood : value;
    const bool meets_tolerance = !validates && latest.tv <= kToleranceShare * settings.tolerance;
    if (score < best.score || meets_tolerance) {
      best = {{point.begin(), point.end()}, latest, score, meets_tolerance, iteration};
    }
    settings.on_step(iteration, best);
    if (iteration % kStallSteps == 0) {
      if (earlier_loss - value <= kStallShare * value) return false;
      earlier_loss = value;
    }
    return !meets_tolerance && iteration < settings.iterations && iteration - best.iteration < kPatience;
  };
  minimise(loss, best.parameters, observe);
}

}  // namespace beliefbench::fitting
