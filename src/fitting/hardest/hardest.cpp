#include "fitting/hardest/hardest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "fitting/architecture.hpp"
#include "fitting/hardest/climb.hpp"
#include "fitting/hardest/supports.hpp"
#include "fitting/plans.hpp"
#include "model/limits.hpp"

namespace beliefbench::fitting {
namespace {

constexpr int kMostSearchedBits = 10;
constexpr double kMostStepOperations = 1.1e6;

constexpr int kRandomSupports = 400;
constexpr int kRandomMasses = 64;
// What a climb must gain over a plainer target, or its fit may just have converged less.
constexpr double kClimbHandicap = 0.999;
// Within this multiple of the tolerance, a fit in total variation may yet meet it.
constexpr double kNearMiss = 20;
// A miss under this total variation may lie only in states of little mass, which a descent from random weights
// neglects.
constexpr double kFaintMiss = 1e-3;
// A fit had not converged if further steps take its KL below this share.
constexpr double kConvergedShare = 0.99;
// A descent to 0 may stall at a few times 1e-12, so a KL under this says nothing against the architecture.
constexpr double kLeastResolvedKl = 1e-10;

struct Contender {
  FittedTarget fitted;
  int restarts = 1;
  double handicap = 1;

  auto hardness() const { return std::tuple(fitted.best().misses, handicap * fitted.best().kl); }
};

/// About the arithmetic in one step of a fit: the sums over states, and L-BFGS's own.
double step_operations(const Shape& shape) {
  const auto width = [&](std::size_t level) { return static_cast<double>(shape.widths[level]); };
  double operations = 100 * static_cast<double>(size_of(shape).parameters);
  if (!shape.rbm_hidden) return operations + std::exp2(shape.k + shape.n + width(shape.depth() - 1));
  const double states = std::exp2(width(0));
  return operations + states * (static_cast<double>(*shape.rbm_hidden) + states * static_cast<double>(shape.depth()));
}

void require_searchable(const Architecture& architecture, KernelShape bits, double max_bytes) {
  if (architecture.restarts || architecture.iterations || architecture.objective) {
    throw InputError(fmt::format("{} takes only a size here: the objective is KL, and the effort is {} and {}",
                                 field_name("architecture"), field_name("restarts"), field_name("iterations")));
  }
  if (bits.k + bits.n > kMostSearchedBits) {
    throw TooLarge(
        fmt::format("k + n is {}, over the limit of {} for a search of targets", bits.k + bits.n, kMostSearchedBits));
  }
  // Trying each size in turn finds the limit, and never lays out a huge shape.
  for (Architecture sized{architecture.family, 2}; sized.size <= architecture.size; ++sized.size) {
    if (step_operations(sized.shape(bits.k, bits.n)) <= kMostStepOperations) continue;
    --sized.size;
    throw TooLarge(fmt::format("{} is too large for a search of targets: at k = {} and n = {} the limit is {}",
                               architecture.name(), bits.k, bits.n, sized.name()));
  }
  Limits{max_bytes}.require(fmt::format("a fit on each of {} threads", thread_count()),
                            thread_count() * trial_bytes(architecture.shape(bits.k, bits.n)));
}

class HardestSearch {
 public:
  HardestSearch(std::string architecture, KernelShape shape, const HardestOptions& options)
      : shape_(shape), options_(options), random_(options.seed), fitter_{std::move(architecture), {}} {
    fitter_.options.iterations = options.iterations;
    fitter_.options.tolerance = options.tolerance;
    fitter_.options.max_bytes = options.max_bytes;
    fitter_.options.stop_requested = [this] { return should_stop(); };
  }

  HardestResult run() {
    // Each stage leaves time for the check, without which the worst fit is mostly the unluckiest.
    begin_stage("trying targets", 0.6);
    const bool swept_all = sweep();
    if (contenders_.empty()) {
      if (limit_ == SearchLimit::kRequest) throw Cancelled();
      throw TooLarge(fmt::format("the search did not finish its first fit in {:g} s; raise {}", options_.max_seconds,
                                 field_name("max_seconds")));
    }
    begin_stage("refitting the worst", 0.65);
    settle(8, 32);
    begin_stage("climbing", 0.75);
    climb_from_leaders(8, 0.5);
    // A climb drifts towards targets whose best optimum is rare. It is repeated once more of those are known.
    begin_stage("refitting the summits", 0.8);
    settle(4, 256);
    begin_stage("climbing again", 0.85);
    climb_from_leaders(4, 0.15);
    begin_stage("checking the finalists", 1);
    settle(4, 256);
    settle(1, options_.restarts);

    // If the check was cut short, a target that has withstood more starts is the better evidence.
    Contender& winner = *std::ranges::max_element(contenders_, {}, [](const Contender& contender) {
      return std::tuple(contender.fitted.best().misses, contender.restarts, contender.hardness());
    });
    const MeasuredFit& best = winner.fitted.best();
    const bool is_decided = best.misses ? winner.restarts >= options_.restarts && best.kl >= kLeastResolvedKl &&
                                              has_converged(winner.fitted)
                                        : limit_ == SearchLimit::kNone;
    return {.hardest = std::move(winner.fitted),
            .restarts = winner.restarts,
            .targets_tried = static_cast<int>(contenders_.size()),
            .tried_all_supports = swept_all && lists_all_supports(),
            .is_decided = is_decided,
            .cut_short_by = limit_,
            .remark = remark()};
  }

 private:
  bool lists_all_supports() const { return shape_.k + shape_.n <= kMostBitsForAllSupports; }

  bool sweep() {
    std::vector<Kernel> targets = lists_all_supports() ? all_supports(shape_) : supports_by_ones(shape_);
    for (int draw = 0; draw < kRandomSupports && !lists_all_supports(); ++draw)
      targets.push_back(random_support(shape_, random_));
    // Even masses have ties that a small network can exploit, above all on parity's support.
    const Kernel parity = supports_by_ones(shape_).front();
    const Kernel full(shape_.k, shape_.n, std::vector(parity.values().size(), 1.0));
    for (int draw = 0; draw < kRandomMasses; ++draw) {
      for (const Kernel& support : {parity, full, random_support(shape_, random_)})
        targets.push_back(with_random_masses(support, random_));
    }
    steps_ = static_cast<int>(targets.size());
    return run_jobs(
        targets.size(), [&](std::size_t job, std::uint64_t seed) { return fitter_.from_random(targets[job], 1, seed); },
        [&](std::size_t job, MeasuredFit fit) {
          contenders_.push_back({{std::move(targets[job]), {std::move(fit)}}});
        });
  }

  /// The hardest so far, leaving out those that are fitted.
  std::vector<Contender*> leaders(std::size_t count) {
    std::vector<Contender*> order;
    for (Contender& contender : contenders_) {
      if (contender.fitted.best().misses) order.push_back(&contender);
    }
    std::ranges::stable_sort(order, std::greater(), &Contender::hardness);
    order.resize(std::min(count, order.size()));
    return order;
  }

  /// Doubles the leaders' starts until each has had `most_restarts`. More starts can only lower a KL, so the others
  /// need none until they lead.
  void settle(std::size_t count, int most_restarts) {
    const int restarts = std::min(most_restarts, options_.restarts);
    // kOnward goes on from the best fit, which may have run out of steps.
    enum class Way { kOnward, kKl, kTv, kFlattened };
    struct Job {
      Contender* contender;
      Way way;
      int restarts = 0;
    };
    std::vector<Job> jobs;
    const auto refit = [&](std::size_t job, std::uint64_t seed) {
      const FittedTarget& fitted = jobs[job].contender->fitted;
      const Way way = jobs[job].way;
      if (way == Way::kOnward) return fitter_.from(fitted.best().network, fitted.target);
      if (way == Way::kFlattened) return fitter_.from_flattened(fitted.target, jobs[job].restarts, seed);
      return fitter_.from_random(fitted.target, jobs[job].restarts, seed,
                                 way == Way::kTv ? FitObjective::kTv : FitObjective::kKl);
    };
    const auto keep = [&](std::size_t job, MeasuredFit fit) {
      Contender& contender = *jobs[job].contender;
      if (jobs[job].way == Way::kKl) contender.restarts += jobs[job].restarts;
      contender.fitted.add(std::move(fit));
    };
    do {
      jobs.clear();
      for (Contender* leader : leaders(count)) {
        const int more = std::min(std::max(leader->restarts - 1, kStartKinds), restarts - leader->restarts);
        if (more > 0) jobs.push_back({leader, Way::kOnward});
        const double miss = leader->fitted.best().tv;
        for (int left = more; left > 0; left -= kStartKinds) {
          const int starts = std::min(left, kStartKinds);
          jobs.push_back({leader, Way::kKl, starts});
          if (miss < kNearMiss * options_.tolerance) jobs.push_back({leader, Way::kTv, starts});
          if (miss < kFaintMiss) jobs.push_back({leader, Way::kFlattened, starts});
        }
      }
      steps_ += static_cast<int>(jobs.size());
    } while (!jobs.empty() && run_jobs(jobs.size(), refit, keep));
  }

  void climb_from_leaders(std::size_t count, double stride) {
    std::vector<FittedTarget> starts;
    for (const Contender* leader : leaders(count)) starts.push_back(leader->fitted);
    steps_ = static_cast<int>(starts.size());
    run_jobs(
        starts.size(), [&](std::size_t job, std::uint64_t seed) { return climb(starts[job], fitter_, stride, seed); },
        [&](std::size_t, FittedTarget top) {
          contenders_.push_back({std::move(top), 1, kClimbHandicap});
        });
  }

  /// Goes on from the best fit for the default number of steps, since too few make any target look hard.
  bool has_converged(const FittedTarget& fitted) {
    TargetFitter patient = fitter_;
    patient.options.iterations.reset();
    bool gains = false;
    ++steps_;
    const bool ended = run_jobs(
        1, [&](std::size_t, std::uint64_t) { return patient.from(fitted.best().network, fitted.target); },
        [&](std::size_t, const MeasuredFit& fit) {
          gains = !fit.misses || fit.kl < kConvergedShare * fitted.best().kl;
        });
    if (gains && limit_ == SearchLimit::kNone) limit_ = SearchLimit::kIterations;
    return ended && !gains;
  }

  /// Does the jobs side by side, each with a seed of its own, and then takes their results in order. Returns false if
  /// the stage was ended before all were done.
  template <class Work, class Take>
  bool run_jobs(std::size_t count, const Work& work, const Take& take) {
    const std::uint64_t first_seed = random_.bits();
    std::vector<std::optional<decltype(work(0, 0))>> results(count);
    parallel_for(count, [&](std::size_t job) {
      try {
        if (!should_stop()) results[job] = work(job, first_seed + job);
      } catch (const Cancelled&) {
        // A fit that was cut short says nothing of its target.
      }
      if (!results[job]) return;
      has_result_ = true;
      const std::lock_guard lock(mutex_);
      if (options_.on_progress) options_.on_progress(++steps_done_, steps_, stage_);
    });
    bool is_whole = true;
    for (std::size_t job = 0; job < count; ++job) {
      if (auto& result = results[job]) {
        take(job, std::move(*result));
      } else {
        is_whole = false;
      }
    }
    if (is_whole) return true;
    if (cut_stage_.empty()) cut_stage_ = stage_;
    limit_ = is_stop_requested_ ? SearchLimit::kRequest : SearchLimit::kTime;
    return false;
  }

  void begin_stage(std::string name, double share_of_time) {
    stage_ = std::move(name);
    deadline_ = share_of_time * options_.max_seconds;
    steps_ = steps_done_ = 0;
  }

  bool should_stop() {
    if (options_.stop_requested && options_.stop_requested()) is_stop_requested_ = true;
    return is_stop_requested_ || stopwatch_.seconds() >= (has_result_ ? deadline_ : options_.max_seconds);
  }

  std::string remark() const {
    if (limit_ == SearchLimit::kNone) return {};
    if (limit_ == SearchLimit::kIterations) return "the best fit was cut short by the limit on iterations";
    return fmt::format(
        "cut short by {} while {}",
        limit_ == SearchLimit::kTime ? fmt::format("the limit of {:g} s", options_.max_seconds) : "a request to stop",
        cut_stage_);
  }

  const KernelShape shape_;
  const HardestOptions& options_;
  const Stopwatch stopwatch_;
  Random random_;
  TargetFitter fitter_;
  std::vector<Contender> contenders_;

  std::string stage_;
  double deadline_ = 0;
  int steps_ = 0;
  /// Guards the next, and the calls for progress.
  std::mutex mutex_;
  int steps_done_ = 0;

  std::atomic<bool> has_result_ = false;
  std::atomic<bool> is_stop_requested_ = false;
  SearchLimit limit_ = SearchLimit::kNone;
  /// The first stage that was ended early.
  std::string cut_stage_;
};

}  // namespace

HardestResult find_hardest(std::string_view architecture, KernelShape shape, const HardestOptions& options) {
  const Architecture parsed = parse_architecture(architecture);
  require_searchable(parsed, shape, options.max_bytes);
  return HardestSearch(parsed.name(), shape, options).run();
}

}  // namespace beliefbench::fitting
