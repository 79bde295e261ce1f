#include "fitting/trial.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "fitting/minimise.hpp"

namespace beliefbench::fitting {
namespace {

constexpr int kStallSteps = 100;
// The steps allowed without a better validation loss.
constexpr int kPatience = 150;
// Leaves the evaluator room for its bound, so that it too finds the tolerance met.
constexpr double kToleranceShare = 0.9;
// For each of its two decays, and at most a fifth of the iterations.
constexpr int kWarmUpSteps = 200;
// L-BFGS stops at the corners of the total variation, so it follows ever sharper smooth versions of it.
constexpr double kSoftnesses[] = {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6};

class Trial {
 public:
  Trial(const TrialSettings& settings, Candidate& best)
      : settings_(settings), best_(best), loss_(settings.make_loss(0)), point_(best.point) {}

  bool run() {
    for (const double decay : {settings_.warm_up_decay, settings_.warm_up_decay / 10}) {
      if (decay > settings_.weight_decay) descend(decay, std::min(kWarmUpSteps, settings_.iterations / 5));
    }
    if (!minimises_tv()) {
      descend(settings_.weight_decay, steps_left());
      return steps_left() == 0;
    }
    for (const double& softness : kSoftnesses) {
      loss_.reset();  // Two at once would pass the memory limit.
      loss_ = settings_.make_loss(softness);
      descend(settings_.weight_decay, &softness == std::end(kSoftnesses) - 1 ? steps_left() : steps_left() / 3);
    }
    return steps_left() == 0;
  }

 private:
  bool minimises_tv() const { return settings_.options.objective == FitObjective::kTv; }
  int steps_left() const { return settings_.iterations - iteration_; }

  void descend(double decay, int steps) {
    if (best_.meets_tolerance || steps == 0) return;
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
    parameters_.assign(point.begin(), point.end());
    settings_.centring.to_parameters(parameters_);
    figures_ = loss_->evaluate(parameters_, gradient);
    half_squares_ = 0;
    for (std::size_t index = 0; index < point.size(); ++index) {
      const double weight = settings_.decayed[index] * parameters_[index];
      gradient[index] += decay * weight;
      half_squares_ += weight * weight / 2;
    }
    settings_.centring.pull_back(gradient);
    return figures_.value + decay * half_squares_;
  }

  /// Keeps the current point if it is the best so far. Returns whether it is worth going on.
  bool consider_point() {
    const bool validates = !std::isnan(figures_.validation_log_likelihood);
    const double loss = minimises_tv() ? figures_.tv : figures_.kl;
    const double score =
        validates ? -figures_.validation_log_likelihood : loss + settings_.weight_decay * half_squares_;
    const bool meets_tolerance = !validates && figures_.tv <= kToleranceShare * settings_.options.tolerance;
    if (score < best_.score || meets_tolerance) best_ = {point_, figures_, score, meets_tolerance, iteration_};
    settings_.on_step(iteration_, best_);
    return validates ? iteration_ - best_.iteration < kPatience : !meets_tolerance;
  }

  const TrialSettings& settings_;
  Candidate& best_;
  std::unique_ptr<Loss> loss_;
  std::vector<double> point_;
  int iteration_ = 0;
  /// Of the point that was evaluated last.
  std::vector<double> parameters_;
  Figures figures_;
  double half_squares_ = 0;
};

}  // namespace

bool run_trial(const TrialSettings& settings, Candidate& best) {
  return Trial(settings, best).run();
}

}  // namespace beliefbench::fitting
