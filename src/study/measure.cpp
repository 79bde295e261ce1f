#include "study/measure.hpp"

#include <fmt/format.h>

#include <ctime>
#include <utility>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/study/auto_resolution.hpp"
#include "beliefbench/study/minimal_sharpness.hpp"
#include "beliefbench/targets/generators.hpp"
#include "study/case.hpp"
#include "study/case_options.hpp"
#include "study/weight_format.hpp"
#include "system/cores.hpp"
#include "system/process.hpp"

namespace beliefbench {
namespace {

/// Loading code and touching fresh pages cost milliseconds. A pass shorter than this is a warm-up, and is made again;
/// in a longer one they are lost in the noise, and a second pass would double the study's time.
constexpr double kWarmUpSeconds = 0.2;

constexpr int kShortRepeats = 5;

struct Timing {
  double build = 0;
  double eval = 0;
  double cpu = 0;
  /// The longest that one thread was ready to run but had no core; negative if the system does not say.
  double waited = -1;

  double wall() const { return build + eval; }
  /// Waking a thread takes some time even on an idle machine.
  bool was_kept_waiting() const { return waited > 0.25 * wall() + 1e-4; }
};

double process_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Measurement {
 public:
  Measurement(ResultRow& row, CaseKernels kernels, const Construction& construction,
              std::function<void(const ResultRow&)> report)
      : row_(row),
        kernels_(std::move(kernels)),
        construction_(construction),
        report_(std::move(report)),
        build_(build_options_of(row)),
        evaluation_(evaluation_options_of(row)),
        format_(row) {
    if (row.searches == 1 && kernels_.validation) build_.validation = &*kernels_.validation;
  }

  void run() {
    const bool chooses_pseudocount = row_.pseudocount_from_validation == 1;
    make_target(chooses_pseudocount);

    if (chooses_pseudocount) choose_pseudocount();
    if (row_.asked_sharpness == kMinimalSharpness && row_.searches == 0) choose_sharpness();
    kernels_.counts.reset();
    forget_peak_memory();

    // OpenMP starts its threads at their first use.
    parallel_for(thread_count(), [](std::size_t) {});
    Timing best = timed_pass();
    row_.peak_bytes = peak_resident_bytes("self");
    const auto has_time = [&] { return elapsed_.seconds() + 4 * best.wall() < row_.max_seconds / 2; };
    const bool is_short = best.wall() < kWarmUpSeconds;
    if (is_short && has_time()) best = timed_pass();
    // A search would find something else if it ran again, and more threads than cores always wait.
    const bool may_repeat = row_.searches == 0 && row_.jobs * row_.threads <= core_count();
    for (int repeats = is_short ? kShortRepeats : 1; repeats > 0 && may_repeat && best.was_kept_waiting() && has_time();
         --repeats) {
      const Timing again = timed_pass();
      if (again.wall() < best.wall() || !again.was_kept_waiting()) best = again;
    }
    row_.build_seconds = best.build;
    row_.eval_seconds = best.eval;
    row_.cpu_seconds = best.cpu;
    if (best.waited >= 0) row_.waited_for_core = best.was_kept_waiting() ? 1 : 0;
    score();
  }

 private:
  const Kernel& model_target() const { return smoothed_ ? *smoothed_ : *kernels_.target; }

  void make_target(bool keep_counts) {
    if (kernels_.counts) {
      kernels_.target =
          smooth_counts(keep_counts ? Kernel(*kernels_.counts) : std::move(*kernels_.counts), row_.pseudocount);
    } else if (!kernels_.target) {
      kernels_.target = generate_target(row_.target, static_cast<int>(row_.k), static_cast<int>(row_.n), row_.seed);
    }
    if (row_.target_hash.empty()) row_.target_hash = kernel_hash(*kernels_.target);
  }

  void choose_pseudocount() {
    // Unless a budget or a blunt w stands in the way, the network is its target, and need not be built to be judged.
    const bool needs_network = build_.budget || build_.sharpness;
    double best = -std::numeric_limits<double>::infinity();
    for (const double pseudocount : {0.01, 0.1, 0.001, 1.0, 0.03, 0.003, 0.3, 1e-4, 3.0, 10.0, 0.0}) {
      if (smoothed_ && elapsed_.seconds() > row_.max_seconds / 2) {
        row_.cut_short_by = SearchLimit::kTime;
        add_remark(row_, "time cut the search for a pseudocount short");
        break;
      }
      Kernel smoothed = smooth_counts(*kernels_.counts, pseudocount);
      const double score =
          needs_network ? validation_score(evaluate(*construction_.build(smoothed, build_).network, evaluation_).kernel)
                        : validation_score(smoothed);
      if (smoothed_ && !(score > best)) continue;
      best = score;
      smoothed_ = std::move(smoothed);
      row_.pseudocount = pseudocount;
    }
    if (row_.pseudocount > 0) {
      add_remark(row_, fmt::format("validation chose the pseudocount {}; the errors are against the unsmoothed samples",
                                   row_.pseudocount));
    }
  }

  double validation_score(const Kernel& model) const { return log_likelihood(*kernels_.validation, model).mean_log; }

  void choose_sharpness() {
    build_.sharpness = minimal_sharpness(construction_, model_target(), build_, evaluation_, may_coarsen(row_, false));
    if (!build_.sharpness) add_remark(row_, kNoSharpnessFound);
  }

  Timing timed_pass() {
    built_ = {};
    result_ = {};
    if (row_.searches == 1) build_.max_seconds = std::max(kSearchShare * row_.max_seconds - elapsed_.seconds(), 1e-3);

    std::map<std::string, double> waited_at_start = seconds_waited_for_cores();
    const double cpu_at_start = process_cpu_seconds();
    const Stopwatch building;
    built_ = construction_.build(model_target(), build_);
    double build_seconds = building.seconds();
    const double build_cpu = process_cpu_seconds() - cpu_at_start;
    count_parts();
    if (format_.is_open()) {
      add_remark(row_, format_.settle(*built_.network, *kernels_.target));
      waited_at_start = seconds_waited_for_cores();
    }
    row_.weight_bits = format_.weight_bits();
    row_.total_bits = format_.total_bits(row_.parameters);

    const double cpu_after_count = process_cpu_seconds();
    const Stopwatch rounding;
    built_.network = format_.apply(std::move(built_.network));
    build_seconds += rounding.seconds();
    result_ = may_coarsen(row_, kernels_.test.has_value())
                  ? evaluate_as_needed(*built_.network, *kernels_.target, row_.tolerance, evaluation_)
                  : evaluate(*built_.network, evaluation_);
    Timing timing{build_seconds + result_.fill_seconds, result_.eval_seconds,
                  build_cpu + process_cpu_seconds() - cpu_after_count};
    for (const auto& [thread, waited] : seconds_waited_for_cores())
      timing.waited = std::max(timing.waited, waited - waited_at_start[thread]);
    return timing;
  }

  void count_parts() {
    if (!built_.network) throw std::logic_error("the construction returned no network");
    const NetworkSize size = size_of(*built_.network);
    // A budget that would pay for the exact network may still buy a smaller one, on a sparse target.
    if (build_.budget && row_.parameters >= 0 && size.parameters != row_.parameters) {
      row_.size_origin = SizeOrigin::kProject;
      row_.size_note = row_.parameter_formula = "";
    }
    row_.layers = size.layers;
    row_.max_width = size.max_width;
    row_.hidden_units = size.hidden_units;
    row_.parameters = size.parameters;
    row_.free_parameters = built_.free_parameters;
    row_.sharpness = built_.sharpness;
    row_.network_kind = network_kind(built_.network->rbm() != nullptr);
    // Only before the first pass, so that the parent's waking does not disturb a short case's timed one.
    if (report_) std::exchange(report_, nullptr)(row_);
  }

  void score() {
    const WeightSummary weights = summarise_weights(*built_.network);
    row_.nonzero_parameters = weights.nonzero_parameters;
    row_.log2_max_weight = weights.log2_max_weight;

    const Distance error = distance(*kernels_.target, result_.kernel);
    row_.error_tv = error.tv;
    row_.error_tv_mean = error.tv_mean;
    row_.error_kl = error.kl;
    row_.error_max_abs = error.max_abs;
    row_.error_bound = result_.error_bound;
    row_.dropped_mass = result_.dropped_mass;
    row_.kl_rests_on_dropped = rests_on_dropped(result_, error.least_supported) ? 1 : 0;
    row_.method = result_.method;
    row_.used_resolution = result_.resolution;
    if (kernels_.test) {
      const Likelihood likelihood = log_likelihood(*kernels_.test, result_.kernel);
      row_.test_log_likelihood = likelihood.mean_log;
      row_.test_rests_on_dropped = rests_on_dropped(result_, likelihood.least_supported) ? 1 : 0;
    }

    add_remark(row_, built_.remark);
    if (row_.cut_short_by == SearchLimit::kNone) row_.cut_short_by = built_.cut_short_by;
    if (error.tv + result_.error_bound <= row_.tolerance) {
      row_.status = Status::kOk;
    } else if (error.tv - result_.error_bound > row_.tolerance) {
      row_.status = Status::kAboveTolerance;
      if (row_.size_origin == SizeOrigin::kRefuted && row_.message.empty()) add_remark(row_, row_.size_note);
    } else {
      row_.status = Status::kUnresolved;
    }
  }

  ResultRow& row_;
  CaseKernels kernels_;
  const Construction& construction_;
  std::function<void(const ResultRow&)> report_;
  Stopwatch elapsed_;
  BuildOptions build_;
  EvaluationOptions evaluation_;
  WeightFormat format_;
  /// What the network is built for, if validation smoothed the target.
  std::optional<Kernel> smoothed_;
  BuiltNetwork built_;
  Evaluation result_;
};

}  // namespace

ResultRow measure(ResultRow row, CaseKernels kernels, const Construction& construction,
                  const std::function<void(const ResultRow&)>& report) {
  try {
    set_thread_count(static_cast<int>(row.threads));
    if (construction.content_hash() != row.construction_hash)
      throw InputError(construction.name() + " has changed since the study began; run it again");
    Measurement(row, std::move(kernels), construction, report).run();
  } catch (const std::exception&) {
    record_current_error(row);
  }
  return row;
}

}  // namespace beliefbench
