#include "evaluation/lazy/lazy.hpp"

#include <algorithm>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/butterfly/butterfly.hpp"
#include "evaluation/lazy/errors.hpp"
#include "evaluation/lazy/planner.hpp"
#include "evaluation/lazy/state.hpp"

namespace beliefbench::evaluation {
namespace {

// A fold costs about as much as this many butterflies.
constexpr std::size_t kStepsWorthAFold = 8;
// And a move that visits all its neighbours, as much as this many states of a fold.
constexpr std::size_t kStatesFoldedInAMove = 16;
constexpr int kBitsWorthSharingAFold = 18;

StepLimits limits_of(const Job& job) {
  return {job.allowance_per_layer(), job.allowance_per_layer(), job.method == Method::kLazy ? 1.0 : kStepsWorthAFold};
}

bool is_same_kind(const LazyStep& a, const LazyStep& b) {
  return a.layers == b.layers && a.bits == b.bits;
}

class LazyStretch {
 public:
  LazyStretch(Job& job, Distribution& distribution, WorkMeter& meter)
      : job_(job), distribution_(distribution), meter_(meter) {}

  bool consume(const LazyStep& step, const LazyBatch& batch) {
    if (!limits_.allow(step.errors, step.layers) || (state_ && !is_same_kind(step, last_))) return false;
    if (!state_) start(step, batch);
    const auto layers = static_cast<double>(layers_since_fold_ + step.layers);
    const bool must_fold = errors_.dropped_with(step.errors) > job_.allowance_per_layer() * layers;
    if (must_fold || moves_since_copies_ * kStatesFoldedInAMove > distribution_.mass.size()) {
      // The step is offered again when all threads are free to share the fold.
      if (step.bits >= kBitsWorthSharingAFold && thread_count() < threads_) return false;
      if (must_fold) meter_.charge(kStepsWorthAFold * butterfly_seconds(step.bits), step.first_layer);
      fold();
      state_->load(distribution_.mass);
      layers_since_fold_ = 0;
    }
    // Past faults of copying make every move visit all its neighbours. Once that has cost a fold, a fold ends it.
    moves_since_copies_ = step.has_copies || !state_->has_copy_faults() ? 0 : moves_since_copies_ + step.move_count;
    layers_since_fold_ += step.layers;
    state_->apply(step, batch);
    errors_.add(step.errors);
    last_.layers = step.layers;
    last_.bits = step.bits;
    last_.jump.flag_after = step.jump.flag_after;
    return true;
  }

  void finish() {
    fold();
    state_.reset();
    job_.note(Method::kLazy);
    if (!last_.is_jump()) return;
    // The flag was summed out; after a jump it is independent of the other bits.
    std::vector<double>& mass = distribution_.mass;
    const std::size_t half = mass.size();
    mass.resize(2 * half);
    for (std::size_t state = 0; state < half; ++state) {
      mass[half + state] = mass[state] * last_.jump.flag_after.on;
      mass[state] *= last_.jump.flag_after.off;
    }
    distribution_.error.add({.relative = kOddsError + kRounding});
  }

 private:
  void start(const LazyStep& step, const LazyBatch& batch) {
    job_.limits.require("the lazy method", LazyState::bytes_needed(step.bits, 0) + 8.0 * distribution_.mass.size(), 0);
    if (step.is_jump()) keep_bits(distribution_, 0, step.bits);
    const std::span<const Move> moves = batch.moves_of(step);
    state_.emplace(step.bits, 0, moves.empty() || moves[0].twin == 0 ? 0 : std::countr_zero(moves[0].twin));
    state_->load(distribution_.mass);
    errors_ = LazyErrors(step.bits);
  }

  void fold() {
    state_->fold(distribution_.mass);
    distribution_.error.add(errors_.ledger());
    errors_ = LazyErrors(last_.bits);
  }

  Job& job_;
  Distribution& distribution_;
  WorkMeter& meter_;
  StepLimits limits_ = limits_of(job_);
  int threads_ = thread_count();
  std::optional<LazyState> state_;
  LazyErrors errors_{0};
  LazyStep last_;
  std::size_t layers_since_fold_ = 0;
  std::size_t moves_since_copies_ = 0;
};

}  // namespace

std::size_t next_lazy_start(const Job& job, std::size_t position) {
  const std::size_t wanted = job.method == Method::kLazy ? 1 : kStepsWorthAFold / 2;
  const std::size_t window_end = std::min(job.network.depth(), position + 3 * wanted);
  const StepLimits limits = limits_of(job);
  LazyBatch batch;
  LazyPlanner(limits).plan(job.network, position, window_end, batch);
  for (std::size_t first = 0; first + wanted <= batch.steps.size(); ++first) {
    const LazyStep& start = batch.steps[first];
    std::size_t count = 0;
    for (const LazyStep& step : std::span(batch.steps).subspan(first, wanted)) {
      if (step.first_layer == start.first_layer + count * start.layers && is_same_kind(step, start) &&
          limits.allow(step.errors, step.layers))
        ++count;
    }
    if (count == wanted) return start.first_layer;
  }
  return window_end;
}

std::size_t apply_lazy_stretch(Job& job, std::size_t position, Distribution& distribution, WorkMeter& meter) {
  LazyStretch stretch(job, distribution, meter);
  const std::size_t end =
      for_each_lazy_step(job.network, position, job.network.depth(), limits_of(job),
                         [&](const LazyStep& step, const LazyBatch& batch) { return stretch.consume(step, batch); });
  stretch.finish();
  return end;
}

}  // namespace beliefbench::evaluation
