#include "study/measure.hpp"

#include <fmt/format.h>

#include <utility>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/study/auto_resolution.hpp"
#include "beliefbench/targets/generators.hpp"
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

class Measurement {
 public:
  Measurement(const Case& asked, Outcome& found, CaseKernels kernels, const Builder& builder, Goal goal,
              std::function<void()> on_built)
      : asked_(asked),
        found_(found),
        kernels_(std::move(kernels)),
        builder_(builder),
        goal_(goal),
        on_built_(std::move(on_built)),
        build_(build_options_of(asked)),
        evaluation_(evaluation_options_of(asked)),
        format_(asked) {
    if (asked.searches == 1 && kernels_.validation) build_.validation = &*kernels_.validation;
  }

  Measured run() && {
    const bool chooses_pseudocount = asked_.pseudocount_from_validation == 1;
    make_target(chooses_pseudocount);
    if (chooses_pseudocount) choose_pseudocount();
    if (asked_.asked_sharpness == kMinimalSharpness && asked_.searches != 1) choose_sharpness();
    kernels_.counts.reset();

    const Timing timing = goal_ == Goal::kTime ? best_pass() : pass();
    found_.build_seconds = timing.build;
    found_.eval_seconds = timing.eval;
    found_.cpu_seconds = timing.cpu;
    if (timing.waited >= 0) found_.waited_for_core = timing.was_kept_waiting() ? 1 : 0;
    add_remark(found_, built_.remark);
    if (found_.cut_short_by == SearchLimit::kNone) found_.cut_short_by = built_.cut_short_by;
    if (goal_ != Goal::kBuild) score();
    return {std::move(built_.network), std::move(result_)};
  }

 private:
  Timing best_pass() {
    forget_peak_memory();

    // OpenMP starts its threads at their first use.
    parallel_for(thread_count(), [](std::size_t) {});
    Timing best = pass();
    found_.peak_bytes = peak_resident_bytes("self");
    const auto has_time = [&] { return elapsed_.seconds() + 4 * best.wall() < asked_.max_seconds / 2; };
    const bool is_short = best.wall() < kWarmUpSeconds;
    if (is_short && has_time()) best = pass();
    // A search would find something else if it ran again, and more threads than cores always wait.
    const bool may_repeat = asked_.searches == 0 && asked_.jobs * asked_.threads <= core_count();
    for (int repeats = is_short ? kShortRepeats : 1; repeats > 0 && may_repeat && best.was_kept_waiting() && has_time();
         --repeats) {
      const Timing again = pass();
      if (again.wall() < best.wall() || !again.was_kept_waiting()) best = again;
    }
    const WeightSummary weights = summarise_weights(*built_.network);
    found_.nonzero_parameters = weights.nonzero_parameters;
    found_.log2_max_weight = weights.log2_max_weight;
    return best;
  }

  const Kernel& model_target() const {
    static const Kernel none;
    return smoothed_ ? *smoothed_ : kernels_.target ? *kernels_.target : none;
  }

  void make_target(bool keep_counts) {
    if (kernels_.counts) {
      kernels_.target =
          smooth_counts(keep_counts ? Kernel(*kernels_.counts) : std::move(*kernels_.counts), found_.pseudocount);
    } else if (!kernels_.target && !asked_.target.empty()) {
      kernels_.target =
          generate_target(asked_.target, static_cast<int>(asked_.k), static_cast<int>(asked_.n), asked_.seed);
    }
    if (kernels_.target && found_.target_hash.empty()) found_.target_hash = kernel_hash(*kernels_.target);
  }

  void choose_pseudocount() {
    // Unless a budget or a blunt w stands in the way, the network is its target, and need not be built to be judged.
    const bool needs_network = build_.budget || build_.sharpness;
    double best = -std::numeric_limits<double>::infinity();
    for (const double pseudocount : {0.01, 0.1, 0.001, 1.0, 0.03, 0.003, 0.3, 1e-4, 3.0, 10.0, 0.0}) {
      if (smoothed_ && elapsed_.seconds() > asked_.max_seconds / 2) {
        found_.cut_short_by = SearchLimit::kTime;
        add_remark(found_, "time cut the search for a pseudocount short");
        break;
      }
      Kernel smoothed = smooth_counts(*kernels_.counts, pseudocount);
      const double score = needs_network
                               ? validation_score(evaluate(*builder_(smoothed, build_).network, evaluation_).kernel)
                               : validation_score(smoothed);
      if (smoothed_ && !(score > best)) continue;
      best = score;
      smoothed_ = std::move(smoothed);
      found_.pseudocount = pseudocount;
    }
    if (found_.pseudocount > 0) {
      add_remark(found_,
                 fmt::format("validation chose the pseudocount {}; the errors are against the unsmoothed samples",
                             found_.pseudocount));
    }
  }

  double validation_score(const Kernel& model) const { return log_likelihood(*kernels_.validation, model).mean_log; }

  void choose_sharpness() {
    build_.sharpness = minimal_sharpness(builder_, model_target(), build_, evaluation_, may_coarsen(asked_, false));
    if (!build_.sharpness)
      add_remark(found_, "no sharpness was found to meet the tolerance, so this is the default one");
  }

  Timing pass() {
    built_ = {};
    result_ = {};
    if (asked_.searches == 1) {
      const double left = std::max(kSearchShare * asked_.max_seconds - elapsed_.seconds(), 1e-3);
      build_.max_seconds = goal_ == Goal::kTime ? left : asked_.max_seconds;
    }

    std::map<std::string, double> waited_at_start = seconds_waited_for_cores();
    const double cpu_at_start = process_cpu_seconds();
    const Stopwatch building;
    built_ = builder_(model_target(), build_);
    double build_seconds = building.seconds();
    const double build_cpu = process_cpu_seconds() - cpu_at_start;
    count_parts();
    if (!kernels_.columns.empty()) built_.network->columns = kernels_.columns;
    if (format_.is_open()) {
      if (!kernels_.target)
        throw InputError(field_name("precision") + " minimal needs a " + field_name("target") + " to meet");
      add_remark(found_, format_.settle(*built_.network, *kernels_.target));
      waited_at_start = seconds_waited_for_cores();
    }
    found_.used_precision = format_.name();
    found_.weight_bits = format_.weight_bits();
    found_.total_bits = format_.total_bits(found_.parameters);

    const double cpu_after_count = process_cpu_seconds();
    const Stopwatch rounding;
    built_.network = format_.apply(std::move(built_.network));
    build_seconds += rounding.seconds();
    if (goal_ == Goal::kBuild) return {build_seconds};
    // A study reports no likelihood of the validation samples.
    const bool has_likelihood = kernels_.test || (kernels_.validation && goal_ != Goal::kTime);
    result_ = kernels_.target && may_coarsen(asked_, has_likelihood)
                  ? evaluate_as_needed(*built_.network, *kernels_.target, asked_.tolerance, evaluation_)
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
    if (build_.budget && found_.parameters >= 0 && size.parameters != found_.parameters) {
      if (found_.size_origin != SizeOrigin::kUser) found_.size_origin = SizeOrigin::kProject;
      found_.credit = found_.size_note = found_.parameter_formula = "";
    }
    found_.layers = size.layers;
    found_.max_width = size.max_width;
    found_.hidden_units = size.hidden_units;
    found_.parameters = size.parameters;
    found_.free_parameters = built_.free_parameters;
    found_.sharpness = built_.sharpness;
    found_.network_kind = network_kind(built_.network->rbm() != nullptr);
    // Only before the first pass, so that the parent's waking does not disturb a short case's timed one.
    if (on_built_) std::exchange(on_built_, nullptr)();
  }

  void score() {
    found_.error_bound = result_.error_bound;
    found_.dropped_mass = result_.dropped_mass;
    found_.method = result_.method;
    found_.used_resolution = result_.resolution;
    if (kernels_.test) {
      const Likelihood likelihood = log_likelihood(*kernels_.test, result_.kernel);
      const LogFigure test(likelihood.mean_log, likelihood.least_supported, result_);
      found_.test_log_likelihood = test.value;
      found_.test_rests_on_dropped = test.may_be_off ? 1 : 0;
    }
    if (!kernels_.target) return;

    const Distance error = distance(*kernels_.target, result_.kernel);
    const LogFigure kl(error.kl, error.least_supported, result_);
    found_.error_tv = error.tv;
    found_.error_tv_mean = error.tv_mean;
    found_.error_max_abs = error.max_abs;
    found_.error_kl = kl.value;
    found_.kl_rests_on_dropped = kl.may_be_off ? 1 : 0;
    if (error.tv + result_.error_bound <= asked_.tolerance) {
      found_.status = Status::kOk;
    } else if (error.tv - result_.error_bound > asked_.tolerance) {
      found_.status = Status::kAboveTolerance;
      if (found_.size_origin == SizeOrigin::kRefuted && found_.message.empty()) add_remark(found_, found_.size_note);
    } else {
      found_.status = Status::kUnresolved;
    }
  }

  const Case& asked_;
  Outcome& found_;
  CaseKernels kernels_;
  const Builder& builder_;
  Goal goal_;
  std::function<void()> on_built_;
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

Measured measure(const Case& asked, Outcome& found, CaseKernels kernels, const Builder& builder, Goal goal,
                 const std::function<void()>& on_built) {
  return Measurement(asked, found, std::move(kernels), builder, goal, on_built).run();
}

LogFigure::LogFigure(double computed, double least_supported, const Evaluation& evaluation)
    : value(evaluation.error_bound <= kLoosestBound ? computed : std::numeric_limits<double>::quiet_NaN()),
      may_be_off(evaluation.error_bound >= 1e-3 ||
                 (evaluation.dropped_mass > 0 && evaluation.dropped_mass >= 1e-3 * least_supported)) {}

}  // namespace beliefbench
