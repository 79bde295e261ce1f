#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"
#include "beliefbench/samples/samples.hpp"

namespace beliefbench {

/// Where a fit stands. A trial is one run of L-BFGS, from one start under one weight decay.
struct FitProgress {
  int trials_done = 0;
  int trials = 0;
  /// The steps taken so far in the trial that reports.
  int iteration = 0;
  /// Of the best weights so far. The likelihood is NaN without validation counts.
  double kl = 0;
  double validation_log_likelihood = 0;
  double seconds = 0;
};

/// What a fit minimises: its loss.
enum class FitObjective {
  kKl,  ///< The mean over inputs of KL(target || network).
  kTv,  ///< The largest total variation at any input. It needs a kernel, and takes no validation.
};

struct FitOptions {
  /// The number of starts: by default 20 or 100 from random weights (4 on samples), and 1 from a network.
  std::optional<int> restarts;
  /// The most steps of L-BFGS in one trial: by default 2000.
  std::optional<int> iterations;
  std::uint64_t seed = 1;
  /// The first trial to come well within this total variation ends the fit. Not used with validation counts.
  double tolerance = 1e-6;
  /// Each adds decay / 2 times the sum of the squared weights, biases aside, to the loss. It takes validation counts
  /// to choose among several. docs/fitting.md has the defaults.
  std::vector<double> weight_decays;
  /// Held-out counts in the target's shape. They choose the weight decay, the step to stop at, and the restart.
  const Kernel* validation = nullptr;
  /// When to settle for the best weights so far.
  double max_seconds = std::numeric_limits<double>::infinity();
  /// Fewer trials run side by side if they would need more.
  double max_bytes = 0x1p32;
  /// Called after every step, by one thread at a time.
  std::function<void(const FitProgress&)> on_progress;
  /// Asked often, from any thread. Once it answers true, the fit settles as if time were up.
  std::function<bool()> stop_requested;
  /// In place of `validation`, for a fit to samples.
  const Samples* validation_samples = nullptr;
  FitObjective objective = FitObjective::kKl;
};

struct FitResult {
  StoredNetwork network;
  /// The architecture's name, or nothing if the shape is none of the three.
  std::string architecture;
  /// The trial that won, with restarts counted from 0, and the step at which it had these weights.
  int restart = 0;
  int iteration = 0;
  double weight_decay = 0;
  /// As the optimiser saw them, in nats; NaN where it did not. evaluate() gives figures with a proven bound.
  double kl = 0;
  double validation_log_likelihood = 0;
  /// kNone if the fit met the tolerance, or its trials all ended and the best one converged.
  SearchLimit cut_short_by = SearchLimit::kNone;
  /// One line on how it was cut short, or nothing.
  std::string remark;
  /// The largest total variation at any input, as the optimiser saw it; NaN on samples.
  double tv = 0;
  /// The starts that ran to their end, up to the first within the tolerance, and how many of them reached the best
  /// loss (with validation, its likelihood) to within 1e-5 plus a thousandth. If few did, more may find a better one.
  int starts = 0;
  int starts_at_best = 0;
};

/// Minimises the objective over all weights of "shallow:M", "rbm:M" or "dbn:LAYERS".
/// Unless time or a request ends it, the result has the same bits on any number of threads. Throws TooLarge if the sums
/// over hidden states would not fit in memory, or time ends before the first step; Cancelled if a request does.
FitResult fit(std::string_view architecture, const Kernel& target, const FitOptions& options = {});

/// The same for a network of any shape. The first start is its weights, and any others add noise to them.
FitResult fit(const Network& start, const Kernel& target, const FitOptions& options = {});

/// The same for "rbm:M" or "shallow:M" on samples of any width, by summing over the hidden states alone. They maximise
/// the mean log-likelihood of slightly smoothed outputs, one trial at a time on all threads, and take no tolerance.
/// Other shapes are Unsupported.
FitResult fit(std::string_view architecture, const Samples& samples, const FitOptions& options = {});
FitResult fit(const Network& start, const Samples& samples, const FitOptions& options = {});

/// "shallow:M", "rbm:M" and "dbn:LAYERS".
std::vector<std::string> architecture_forms();

/// Offers those as constructions.
void add_fitted_architectures(Registry& registry);

}  // namespace beliefbench
