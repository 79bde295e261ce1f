#include "beliefbench/evaluation/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "evaluation/butterfly/backward.hpp"
#include "evaluation/forward.hpp"
#include "evaluation/job.hpp"
#include "evaluation/lazy/lazy.hpp"
#include "evaluation/renumbering.hpp"
#include "evaluation/shallow/shallow.hpp"
#include "evaluation/square_layer.hpp"
#include "evaluation/support/support.hpp"
#include "evaluation/timed_network.hpp"

namespace beliefbench {
namespace evaluation {
namespace {

// Covers the rounding of the bounds' own arithmetic.
constexpr double kBoundMargin = 1 + 1e-6;

double capped_bound(double bound) {
  return bound * kBoundMargin < 1 ? bound * kBoundMargin : 1;
}

Evaluation from_rows(KernelWithError rows) {
  Evaluation result;
  result.kernel = std::move(rows.kernel);
  result.error_bound = capped_bound((rows.error.relative + rows.error.absolute()) / 2);
  result.dropped_mass = rows.error.absolute();
  return result;
}

struct Conditioned {
  Evaluation evaluation;
  double lightest_row;
};

// If a row of the joint is off by d in all, then after scaling it is off by at most d / (its computed mass) in total
// variation. Here d <= relative * true mass + absolute, and true mass <= (computed mass + absolute) / (1 - relative).
Conditioned condition_on_inputs(const Distribution& joint, int k, int n) {
  Conditioned result{{}, 1};
  Kernel& kernel = result.evaluation.kernel = Kernel(k, n);
  for (State y = 0; y < kernel.rows(); ++y) {
    const std::span<double> row = kernel.row(y);
    for (State x = 0; x < row.size(); ++x) row[x] = joint.mass[y + (x << k)];
    const double mass = total_mass(row);
    result.lightest_row = std::min(result.lightest_row, mass);
    for (double& entry : row) entry = mass > 0 ? entry / mass : 1 / static_cast<double>(row.size());
  }
  const ErrorLedger& error = joint.error;
  const double absolute = error.absolute() / result.lightest_row;
  result.evaluation.error_bound =
      error.relative < 0.5
          ? capped_bound((error.relative + absolute) / (1 - error.relative) + summation_error(kernel.columns()))
          : 1;
  result.evaluation.dropped_mass = std::min(absolute, 2.0);  // No two distributions are further apart.
  return result;
}

Evaluation evaluate_joint(Job& job) {
  const int k = job.network.k();
  const int n = job.network.n();
  const double resolution = job.allowance;
  job.allowance = std::ldexp(resolution, -k);
  Distribution joint = propagate_forward(job, 0);
  if (k == 0) return from_rows({Kernel(0, n, std::move(joint.mass)), joint.error});
  Conditioned result = condition_on_inputs(joint, k, n);
  // The allowance assumed that y is about uniform. If it is not, drop less.
  if (joint.error.dropped > resolution * result.lightest_row && result.lightest_row > 0 &&
      job.method != Method::kLazy) {
    job.allowance = std::max(resolution * result.lightest_row / 2, 1e-250);
    joint = {};
    result = condition_on_inputs(propagate_forward(job, 0), k, n);
  }
  return std::move(result.evaluation);
}

KernelWithError evaluate_each_input(Job& job) {
  const int k = job.network.k();
  const int n = job.network.n();
  if (k == 0) {
    Distribution row = propagate_forward(job, 0);
    return {Kernel(0, n, std::move(row.mass)), row.error};
  }
  Kernel kernel(k, n);
  std::vector<ErrorLedger> errors(kernel.rows());
  const auto evaluate_row = [&](State y) {
    const Distribution row = propagate_forward(job, y);
    std::copy(row.mass.begin(), row.mass.end(), kernel.row(y).begin());
    errors[y] = row.error;
  };
  job.limits.seconds /= static_cast<double>(kernel.rows());
  job.extra_work /= static_cast<double>(kernel.rows());
  // Had the resolution allowed it, one pass would have served all the inputs.
  if (carries_inputs_along(job))
    WorkMeter(job.extra_work, 1)
        .charge(kSecondsPerLazyParameter * static_cast<double>(size_of(job.network).parameters), 1);
  // Wide layers have enough states to share among threads, and too many to hold once for each.
  constexpr std::int64_t kWidestSharedByInput = 20;
  if (size_of(job.network).max_width <= kWidestSharedByInput) {
    parallel_for(kernel.rows(), evaluate_row);
  } else {
    for (State y = 0; y < kernel.rows(); ++y) evaluate_row(y);
  }
  return {std::move(kernel), worst_of(errors)};
}

KernelWithError evaluate_feed_forward(Job& job) {
  for (const auto all_inputs_at_once : {evaluate_shallow, evaluate_lazy_inputs, evaluate_backward, evaluate_support}) {
    if (std::optional<KernelWithError> result = all_inputs_at_once(job)) return std::move(*result);
  }
  return evaluate_each_input(job);
}

bool shape_allows(Method method, const Network& network) {
  if (method == Method::kShallow) return network.rbm() == nullptr && network.depth() == 2;
  if ((method != Method::kButterfly && method != Method::kLazy) || network.depth() == 0) return true;
  for (std::size_t layer = 0; layer < network.depth(); ++layer) {
    if (std::max(network.width(layer), network.width(layer + 1)) <= SquareLayer::kMaxWidth) return true;
  }
  return false;
}

std::string methods_text(const Job& job) {
  std::string text;
  for (const Method method :
       {Method::kReference, Method::kShallow, Method::kSupport, Method::kLazy, Method::kButterfly, Method::kDense}) {
    if (job.used(method)) text += (text.empty() ? "" : "+") + std::string(method_name(method));
  }
  return text.empty() ? "rbm" : text;
}

Evaluation evaluate_as_numbered(const Network& network, const EvaluationOptions& options, bool may_renumber) {
  Job job{
      network,     options.method, {options.max_bytes, options.max_seconds}, options.resolution, options.max_extra_work,
      may_renumber};
  job.limits.require_states("the kernel", network.k() + network.n(), sizeof(double));
  const auto does_not_apply = [&] {
    return Unsupported(fmt::format("the {} method applies to no layer of this network at resolution {}; set {} to auto",
                                   method_name(options.method), options.resolution, field_name("method")));
  };
  if (!shape_allows(options.method, network)) throw does_not_apply();
  Evaluation result = network.rbm() != nullptr ? evaluate_joint(job) : from_rows(evaluate_feed_forward(job));
  if (options.method != Method::kAuto && network.depth() > 0 && !job.used(options.method)) throw does_not_apply();
  result.method = methods_text(job);
  return result;
}

// If all hidden layers share one odd order, only the first layer and the last show it.
bool ends_are_out_of_order(const Network& network) {
  if (network.depth() <= 2) return false;
  LayerBuffer buffer;
  return std::ranges::any_of(std::array{network.depth() - 1, std::size_t{0}}, [&](std::size_t end) {
    if (network.width(std::max<std::size_t>(end, 1)) > std::size_t{1} + network.k() + network.n()) return false;
    network.fill(end, 1, buffer);
    return RenumberedNetwork::would_help(buffer[0]);
  });
}

Evaluation evaluate_in_best_order(const Network& network, const EvaluationOptions& options) {
  const bool minds_order =
      options.method == Method::kAuto || options.method == Method::kButterfly || options.method == Method::kLazy;
  try {
    if (!minds_order || !ends_are_out_of_order(network)) return evaluate_as_numbered(network, options, minds_order);
  } catch (const NeedsRenumbering&) {
    // Start again, below.
  }
  return RenumberedNetwork::can_hold(network) ? evaluate_as_numbered(RenumberedNetwork(network), options, false)
                                              : evaluate_as_numbered(network, options, false);
}

}  // namespace
}  // namespace evaluation

Evaluation evaluate(const Network& network, const EvaluationOptions& options) {
  const Stopwatch watch;
  check_shape(network);
  if (!(options.resolution > 0 && options.resolution < 1)) {
    throw InputError(fmt::format("{}: {} is not between 0 and 1", field_name("resolution"), options.resolution));
  }
  check_kernel_size(network.k(), network.n());
  const evaluation::TimedNetwork timed(network);
  Evaluation result = evaluation::evaluate_in_best_order(timed, options);
  result.resolution = options.resolution;
  result.fill_seconds = timed.fill_seconds();
  result.eval_seconds = std::max(0.0, watch.seconds() - result.fill_seconds);
  return result;
}

}  // namespace beliefbench
