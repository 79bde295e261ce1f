#include "fitting/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>
#include <tuple>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "fitting/minimise.hpp"
#include "fitting/trial.hpp"

namespace beliefbench::fitting {
namespace {

/// Thrown out of a trial that need not go on.
struct TrialEnded : std::exception {};

struct Entry {
  Candidate candidate;
  int trial = 0;
  int restart = 0;
  double weight_decay = 0;
  bool ran_out_of_steps = false;

  /// Lower is better, whatever the order in which threads finish: the first trial that meets the tolerance wins.
  auto rank() const {
    return std::tuple(!candidate.meets_tolerance, candidate.meets_tolerance ? 0.0 : candidate.score, trial);
  }
};

class Search {
 public:
  Search(const SearchPlan& plan, const FitOptions& options)
      : plan_(plan),
        options_(options),
        decayed_(weight_mask(plan.shape)),
        decays_(static_cast<int>(plan.weight_decays.size())),
        trials_(decays_ + plan.restarts - 1),
        last_needed_(trials_ - 1),
        best_{{start_of(0)}, 0, 0, plan.weight_decays[0]} {}

  FitResult run() {
    // A lone decay is known beforehand, so no trial has to wait for the choice.
    const int choosing = decays_ > 1 ? decays_ : 0;
    run_trials(0, choosing);
    chosen_decay_ = best_.weight_decay;
    run_trials(choosing, trials_);
    if (cut_short_ && !has_stepped_ && !best_.candidate.meets_tolerance) {
      if (!out_of_time_) throw Cancelled();
      throw TooLarge(fmt::format("the fit did not make its first step in {:g} s; raise {}", options_.max_seconds,
                                 field_name("max_seconds")));
    }
    Candidate& winner = best_.candidate;
    centring_of(best_.restart).to_parameters(winner.point);
    // Whether later starts ended depends on the threads.
    if (winner.meets_tolerance) scores_.resize(best_.restart + 1);
    const auto starts_up_to = [&](double most) {
      return static_cast<int>(std::ranges::count_if(scores_, [&](double score) { return score <= most; }));
    };
    return {make_network(plan_.shape, winner.point),
            {},
            best_.restart,
            winner.iteration,
            best_.weight_decay,
            std::max(winner.figures.kl, 0.0),
            winner.figures.validation_log_likelihood,
            limit_reached(),
            remark(),
            winner.figures.tv,
            starts_up_to(std::numeric_limits<double>::infinity()),
            starts_up_to(winner.score + 1e-5 + 1e-3 * std::abs(winner.score))};
  }

 private:
  const StartKind& kind_of(int restart) const { return plan_.kinds[restart % plan_.kinds.size()]; }
  Centring centring_of(int restart) const { return kind_of(restart).centred ? Centring(plan_.shape) : Centring(); }

  std::vector<double> start_of(int restart) const {
    std::vector<double> point = plan_.centre;
    if (plan_.centre_was_given && restart == 0) return point;
    Random random(Random(options_.seed).bits() + static_cast<std::uint64_t>(restart));
    const StartKind& kind = kind_of(restart);
    for (std::size_t index = 0; index < point.size(); ++index)
      point[index] += (decayed_[index] > 0 ? kind.weight_scale : kind.bias_scale) * plan_.spread * random.normal();
    return point;
  }

  void run_trials(int first, int end) {
    const auto workers = static_cast<std::size_t>(std::min(plan_.side_by_side, end - first));
    std::atomic<int> next = first;
    parallel_for(workers, [&](std::size_t) {
      try {
        for (int trial = next++; trial < end && trial <= last_needed_ && !cut_short_; trial = next++) attempt(trial);
      } catch (...) {
        last_needed_ = -1;
        throw;
      }
    });
  }

  void attempt(int trial) {
    const int restart = std::max(0, trial - decays_ + 1);
    Entry entry{{start_of(restart)}, trial, restart, trial < decays_ ? plan_.weight_decays[trial] : chosen_decay_};
    const auto checkpoint = [&] {
      if (trial > last_needed_ || should_settle()) throw TrialEnded();
    };
    const auto on_step = [&](int iteration, const Candidate& candidate) {
      if (iteration > 0) report(iteration, candidate);
      checkpoint();
    };
    // Validation chooses the decay itself, and weights that were given should stay near where they are.
    const bool warms_up = !plan_.validates && (!plan_.centre_was_given || restart > 0);
    const double warm_up_decay = warms_up ? kind_of(restart).warm_up_decay : 0;
    const auto make_loss = [&](double softness) { return plan_.make_loss(checkpoint, softness); };
    const Centring centring = centring_of(restart);
    const TrialSettings settings{options_,           make_loss,     centring,
                                 entry.weight_decay, decayed_,      plan_.iterations,
                                 plan_.stall_share,  warm_up_decay, on_step};
    bool finished = true;
    try {
      entry.ran_out_of_steps = run_trial(settings, entry.candidate);
    } catch (const TrialEnded&) {
      finished = entry.candidate.meets_tolerance;
    }
    const std::lock_guard lock(mutex_);
    if (finished) {
      ++trials_done_;
      if (restart >= std::ssize(scores_)) scores_.resize(restart + 1, std::numeric_limits<double>::quiet_NaN());
      scores_[restart] = std::fmin(scores_[restart], entry.candidate.score);
    }
    if (entry.candidate.meets_tolerance && trial < last_needed_) last_needed_ = trial;
    if (entry.rank() < best_.rank()) best_ = std::move(entry);
  }

  bool should_settle() {
    if (stopwatch_.seconds() >= options_.max_seconds) {
      out_of_time_ = true;
      cut_short_ = true;
    } else if (options_.stop_requested && options_.stop_requested()) {
      cut_short_ = true;
    }
    return cut_short_;
  }

  void report(int iteration, const Candidate& candidate) {
    has_stepped_ = true;
    if (!options_.on_progress) return;
    const std::lock_guard lock(mutex_);
    if (candidate.score < shown_.score) shown_ = {{}, candidate.figures, candidate.score};
    options_.on_progress({trials_done_, trials_, iteration, std::max(shown_.figures.kl, 0.0),
                          shown_.figures.validation_log_likelihood, stopwatch_.seconds()});
  }

  SearchLimit limit_reached() const {
    if (best_.candidate.meets_tolerance) return SearchLimit::kNone;
    if (cut_short_) return out_of_time_ ? SearchLimit::kTime : SearchLimit::kRequest;
    return best_.ran_out_of_steps ? SearchLimit::kIterations : SearchLimit::kNone;
  }

  std::string remark() const {
    const SearchLimit limit = limit_reached();
    if (limit == SearchLimit::kNone) return {};
    if (limit == SearchLimit::kIterations) {
      return fmt::format("the best trial was cut short by the limit of {} iterations", plan_.iterations);
    }
    const std::string cause =
        limit == SearchLimit::kTime ? fmt::format("the limit of {:g} s", options_.max_seconds) : "a request to stop";
    return fmt::format("cut short by {}, with {} of {} trials finished", cause, trials_done_, trials_);
  }

  const SearchPlan& plan_;
  const FitOptions& options_;
  const Stopwatch stopwatch_;
  const std::vector<double> decayed_;
  const int decays_;
  const int trials_;
  double chosen_decay_ = 0;
  /// Trials after one that met the tolerance cannot win.
  std::atomic<int> last_needed_;
  std::atomic<bool> cut_short_ = false;
  std::atomic<bool> out_of_time_ = false;
  std::atomic<bool> has_stepped_ = false;

  /// Guards the rest.
  std::mutex mutex_;
  int trials_done_ = 0;
  /// By restart; NaN until it has ended.
  std::vector<double> scores_;
  Entry best_;
  /// The best figures of any trial, finished or not.
  Candidate shown_;
};

}  // namespace

double descent_bytes(const Shape& shape) {
  // L-BFGS's history, and about a dozen working copies of the parameters.
  constexpr double kBytesPerParameter = (2 * kLbfgsHistory + 12) * sizeof(double);
  return kBytesPerParameter * static_cast<double>(size_of(shape).parameters);
}

FitResult search(const SearchPlan& plan, const FitOptions& options) {
  return Search(plan, options).run();
}

}  // namespace beliefbench::fitting
