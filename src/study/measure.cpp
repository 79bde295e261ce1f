#include "study/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/study/auto_resolution.hpp"
#include "beliefbench/targets/generators.hpp"
#include "study/case_options.hpp"
#include "study/sample_scores.hpp"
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
  Measurement(const Case& asked, Outcome& found, CaseInputs inputs, const AnyBuilder& builder, Goal goal,
              Watchers watchers)
      : asked_(asked),
        found_(found),
        inputs_(std::move(inputs)),
        builder_(builder),
        goal_(goal),
        watchers_(std::move(watchers)),
        build_(build_options_of(asked)),
        evaluation_(evaluation_options_of(asked)),
        format_(asked) {}

  Measured run() && {
    by_samples() ? take_samples() : make_kernels();
    const Timing timing = goal_ == Goal::kTime ? best_pass() : pass();
    found_.build_seconds = timing.build;
    found_.eval_seconds = timing.eval;
    found_.cpu_seconds = timing.cpu;
    if (timing.waited >= 0) found_.waited_for_core = timing.was_kept_waiting() ? 1 : 0;
    add_remark(found_, built_.remark);
    if (found_.cut_short_by == SearchLimit::kNone) found_.cut_short_by = built_.cut_short_by;
    if (goal_ != Goal::kBuild && !by_samples()) score_kernel();
    measured_.network = std::move(built_.network);
    measured_.evaluation = std::move(result_);
    return std::move(measured_);
  }

 private:
  bool by_samples() const { return std::holds_alternative<SampleBuilder>(builder_); }
  const Builder& kernel_builder() const { return std::get<Builder>(builder_); }

  void take_samples() {
    if (inputs_.samples) found_.target_hash = target_hash_of(*inputs_.samples);
    if (asked_.searches == 1 && inputs_.validation) build_.validation_samples = &*inputs_.validation;
  }

  void make_kernels() {
    const bool chooses_pseudocount = asked_.pseudocount_from_validation == 1;
    if (inputs_.validation && (asked_.searches == 1 || chooses_pseudocount))
      validation_ = count_patterns(*inputs_.validation);
    if (validation_ && asked_.searches == 1) build_.validation = &*validation_;
    make_target();
    if (chooses_pseudocount) choose_pseudocount();
    if (asked_.asked_sharpness == kMinimalSharpness && asked_.searches != 1) choose_sharpness();
  }

  BuiltNetwork build() const {
    static const Samples none;
    if (by_samples()) return std::get<SampleBuilder>(builder_)(inputs_.samples ? *inputs_.samples : none, build_);
    return kernel_builder()(model_target(), build_);
  }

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
    return smoothed_ ? *smoothed_ : inputs_.target ? *inputs_.target : none;
  }

  void make_target() {
    if (inputs_.samples) {
      inputs_.target = smooth_counts(count_patterns(*inputs_.samples), found_.pseudocount);
      if (asked_.k + asked_.n > kAlwaysListedBits)
        add_remark(found_, unseen_inputs_warning(asked_.target, *inputs_.samples));
    } else if (!inputs_.target && !asked_.target.empty()) {
      inputs_.target =
          generate_target(asked_.target, static_cast<int>(asked_.k), static_cast<int>(asked_.n), asked_.seed);
    }
    if (inputs_.target && found_.target_hash.empty()) found_.target_hash = kernel_hash(*inputs_.target);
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
      Kernel smoothed = smooth_counts(count_patterns(inputs_.samples.value()), pseudocount);
      const double score =
          needs_network ? validation_score(evaluate(*kernel_builder()(smoothed, build_).network, evaluation_).kernel)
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

  double validation_score(const Kernel& model) const { return log_likelihood(validation_.value(), model).mean_log; }

  void choose_sharpness() {
    build_.sharpness =
        minimal_sharpness(kernel_builder(), model_target(), build_, evaluation_, may_coarsen(asked_, false));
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
    built_ = build();
    double build_seconds = building.seconds();
    const double build_cpu = process_cpu_seconds() - cpu_at_start;
    count_parts();
    if (!inputs_.columns.empty()) built_.network->columns = inputs_.columns;
    if (format_.is_open()) {
      if (!inputs_.target)
        throw InputError(field_name("precision") + " minimal needs a " + field_name("target") + " to meet");
      add_remark(found_, format_.settle(*built_.network, *inputs_.target));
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
    const bool has_likelihood = inputs_.test || (inputs_.validation && goal_ != Goal::kTime);
    if (by_samples()) {
      const Stopwatch scoring;
      found_.log_error_bound = unmeasured<double>();
      score_samples();
      result_.eval_seconds = scoring.seconds();
    } else if (inputs_.target && may_coarsen(asked_, has_likelihood)) {
      result_ = evaluate_as_needed(*built_.network, *inputs_.target, asked_.tolerance, evaluation_);
    } else {
      result_ = evaluate(*built_.network, evaluation_);
    }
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
    if (watchers_.on_built) std::exchange(watchers_.on_built, nullptr)();
  }

  LikelihoodOptions likelihood_options() const { return {evaluation_, watchers_.on_progress}; }

  std::vector<double> record(LogLikelihoods scored) {
    if (scored.log_partition) found_.log_partition = *scored.log_partition;
    found_.log_error_bound = std::fmax(found_.log_error_bound, scored.log_error_bound);
    if (by_samples()) found_.method = scored.method;
    return std::move(scored.values);
  }

  std::vector<double> logs_of(const Samples& samples) {
    return record(log_likelihoods(*built_.network, {samples.columns.size(), samples.packed}, likelihood_options()));
  }

  /// NaN if no bound supports it. Under a sound kernel only the samples in its dropped mass are in doubt.
  double supported(double logarithm) const {
    const bool has_sound_kernel = !by_samples() && result_.error_bound <= kLoosestBound;
    return has_sound_kernel || found_.log_error_bound <= kLoosestBound ? logarithm
                                                                       : std::numeric_limits<double>::quiet_NaN();
  }

  /// Nobody asked for it, and the RBM of a construction can take far longer to sum than its kernel did.
  bool is_partition_cheap() const {
    const Rbm& rbm = *built_.network->rbm();
    const auto fewer = static_cast<double>(std::min(rbm.hidden(), rbm.visible()));
    const auto more = static_cast<double>(std::max(rbm.hidden(), rbm.visible()));
    return fewer + std::log2(more) <= (goal_ == Goal::kTime ? 22 : 26);
  }

  void score_samples() {
    if (by_samples() && inputs_.samples) {
      const std::vector<double> logs = logs_of(*inputs_.samples);
      found_.train_log_likelihood = supported(mean_over(*inputs_.samples, logs));
      if (asked_.k == 0) {
        score_error(distance_on(*inputs_.samples, logs), distance_bound(found_.log_error_bound));
        found_.kl_rests_on_dropped = found_.log_error_bound < kNotableLogError ? 0 : 1;
      }
    }
    // A study reports no likelihood of the validation samples.
    if (inputs_.validation && goal_ != Goal::kTime)
      measured_.validation_log_likelihood = supported(mean_over(*inputs_.validation, logs_of(*inputs_.validation)));
    if (inputs_.test) {
      const std::vector<double> logs = logs_of(*inputs_.test);
      found_.test_log_likelihood = supported(mean_over(*inputs_.test, logs));
      found_.test_rests_on_dropped = found_.log_error_bound < kNotableLogError ? 0 : 1;
      measured_.test_rows = in_row_order(*inputs_.test, logs);
      for (double& value : measured_.test_rows) {
        if (!(found_.log_error_bound < 1e-9 * std::abs(value))) value = supported(value);
      }
    }
    if (std::isnan(found_.log_error_bound) &&
        (by_samples() || (built_.network->rbm() != nullptr && is_partition_cheap())))
      record(log_partition(*built_.network, likelihood_options()));
    // With no error, there is no tolerance to miss.
    if (by_samples() && std::isnan(found_.error_tv)) found_.status = Status::kOk;
  }

  void score_kernel() {
    found_.error_bound = result_.error_bound;
    found_.dropped_mass = result_.dropped_mass;
    found_.method = result_.method;
    found_.used_resolution = result_.resolution;
    score_samples();
    if (!inputs_.target) return;
    const Distance error = distance(*inputs_.target, result_.kernel);
    score_error(error, result_.error_bound);
    const bool rests_on_dropped =
        result_.dropped_mass > 0 && result_.dropped_mass >= kNotableLogError * error.least_supported;
    found_.kl_rests_on_dropped = rests_on_dropped || result_.error_bound >= kNotableLogError ? 1 : 0;
  }

  void score_error(const Distance& error, double bound) {
    found_.error_bound = bound;
    found_.error_tv = error.tv;
    found_.error_tv_mean = error.tv_mean;
    found_.error_max_abs = error.max_abs;
    if (bound <= kLoosestBound) found_.error_kl = error.kl;
    if (error.tv + bound <= asked_.tolerance) {
      found_.status = Status::kOk;
    } else if (error.tv - bound > asked_.tolerance) {
      found_.status = Status::kAboveTolerance;
      if (found_.size_origin == SizeOrigin::kRefuted && found_.message.empty()) add_remark(found_, found_.size_note);
    } else {
      found_.status = Status::kUnresolved;
    }
  }

  const Case& asked_;
  Outcome& found_;
  CaseInputs inputs_;
  const AnyBuilder& builder_;
  Goal goal_;
  Watchers watchers_;
  Stopwatch elapsed_;
  BuildOptions build_;
  EvaluationOptions evaluation_;
  WeightFormat format_;
  /// What the network is built for, if validation smoothed the target.
  std::optional<Kernel> smoothed_;
  std::optional<Kernel> validation_;
  BuiltNetwork built_;
  Evaluation result_;
  Measured measured_;
};

}  // namespace

Measured measure(const Case& asked, Outcome& found, CaseInputs inputs, const AnyBuilder& builder, Goal goal,
                 const Watchers& watchers) {
  return Measurement(asked, found, std::move(inputs), builder, goal, watchers).run();
}

}  // namespace beliefbench
