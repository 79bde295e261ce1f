#include "fitting/trial.hpp"

#include <algorithm>
#include <cmath>

#include "fitting/minimise.hpp"

namespace beliefbench::fitting {
namespace {

constexpr int kStallSteps = 100;
// The steps allowed without a better validation loss.
constexpr int kPatience = 150;
// Leaves the evaluator room for its bound, so that it too finds the tolerance met.
constexpr double kToleranceShare = 0.9;
// Left alone, some weights grow into the thousands early on, where their units saturate and no gradient brings them
// back. A little decay at first prevents that. Each of these gets at most kWarmUpSteps, and a fifth of the iterations.
constexpr double kWarmUpDecays[] = {1e-4, 1e-5};
constexpr int kWarmUpSteps = 200;

class Trial {
 public:
  Trial(Loss& loss, const TrialSettings& settings, Candidate& best)
      : loss_(loss), settings_(settings), best_(best), point_(best.parameters) {}

  bool run() {
    const int warm_up_steps = settings_.warms_up ? std::min(kWarmUpSteps, settings_.iterations / 5) : 0;
    for (const double decay : kWarmUpDecays) {
      if (warm_up_steps > 0 && decay > settings_.weight_decay) descend(decay, warm_up_steps);
    }
    descend(settings_.weight_decay, settings_.iterations - iteration_);
    return iteration_ >= settings_.iterations;
  }

 private:
  void descend(double decay, int steps) {
    if (best_.meets_tolerance) return;
    const int first = iteration_;
    double earlier_loss = std::numeric_limits<double>::infinity();
    const auto loss = [&](std::span<const double> point, std::span<double> gradient) {
      return loss_under(decay, point, gradient);
    };
    minimise(loss, point_, [&](int step, std::span<const double> point, double value) {
      iteration_ = first + step;
      point_.assign(point.begin(), point.end());
      if (!consider_point()) return false;
      if (step % kStallSteps == 0) {
        if (earlier_loss - value <= settings_.stall_share * value) return false;
        earlier_loss = value;
      }
      return step < steps;
    });
  }

  double loss_under(double decay, std::span<const double> point, std::span<double> gradient) {
    figures_ = loss_.evaluate(point, gradient);
    half_squares_ = 0;
    for (std::size_t index = 0; index < point.size(); ++index) {
      const double weight = settings_.decayed[index] * point[index];
      gradient[index] += decay * weight;
      half_squares_ += weight * weight / 2;
    }
    return figures_.kl + decay * half_squares_;
  }

  /// Keeps the current point if it is the best so far. Returns whether it is worth going on.
  bool consider_point() {
    const bool validates = !std::isnan(figures_.validation_log_likelihood);
    const double score =
        validates ? -figures_.validation_log_likelihood : figures_.kl + settings_.weight_decay * half_squares_;
    const bool meets_tolerance = !validates && figures_.tv <= kToleranceShare * settings_.tolerance;
    if (score < best_.score || meets_tolerance) best_ = {point_, figures_, score, meets_tolerance, iteration_};
    settings_.on_step(iteration_, best_);
    return validates ? iteration_ - best_.iteration < kPatience : !meets_tolerance;
  }

  Loss& loss_;
  const TrialSettings& settings_;
  Candidate& best_;
  std::vector<double> point_;
  int iteration_ = 0;
  /// Of the point that was evaluated last.
  Figures figures_;
  double half_squares_ = 0;
};

}  // namespace

bool run_trial(Loss& loss, const TrialSettings& settings, Candidate& best) {
  return Trial(loss, settings, best).run();
}

}  // namespace beliefbench::fitting
