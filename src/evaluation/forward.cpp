#include "evaluation/forward.hpp"

#include <algorithm>
#include <utility>

#include "evaluation/butterfly/butterfly.hpp"
#include "evaluation/dense.hpp"
#include "evaluation/lazy/lazy.hpp"
#include "evaluation/rbm/top.hpp"
#include "evaluation/reference.hpp"
#include "evaluation/renumbering.hpp"
#include "evaluation/square_layer.hpp"
#include "evaluation/support/support.hpp"

namespace beliefbench::evaluation {
namespace {

// The RBM's visible layer, or else the first layer given the input.
Distribution top_distribution(Job& job, State input) {
  if (const Rbm* rbm = job.network.rbm()) return rbm_distribution(*rbm, job.method != Method::kDense, job.limits);
  job.limits.require_states("a layer", job.network.width(1), 8);
  LayerBuffer buffer;
  job.network.fill(0, 1, buffer);
  Distribution first{zeroed_states(state_count(static_cast<int>(buffer[0].units))), {}};
  fill_outcomes_of_state(buffer[0], input, first.mass);
  first.error.add({.relative = outcomes_error(buffer[0].units)});
  job.note(Method::kDense);
  return first;
}

// Returns false, and leaves the distribution as it was, if the method does not apply or the dense one is cheaper.
bool try_butterfly(Job& job, const Layer& layer, double seconds_if_dense, double work_left, Distribution& distribution,
                   double& work) {
  SquareLayer square;
  if (job.method == Method::kDense || !square.assign(layer)) return false;
  const std::size_t width = square.layer().units;
  double affordable =
      std::min(affordable_exceptions(job.limits), (work_left - butterfly_seconds(width)) / kSecondsPerException);
  if (affordable < 0) return false;
  if (job.method != Method::kButterfly) {
    // A search that fails is wasted, so it gets only a part of what it might save.
    affordable = std::min(affordable, (seconds_if_dense - butterfly_seconds(width)) / (2 * kSecondsPerException));
    if (affordable < 0) return false;
  }
  job.limits.require_states("a layer", width, layer.units > layer.inputs ? 12 : 8);
  distribution.mass.resize(state_count(static_cast<int>(width)));
  const double allowance = job.allowance_per_layer();
  const auto plan = plan_butterfly(square.layer(), allowance, static_cast<std::size_t>(affordable), distribution.mass);
  if (!plan) {
    distribution.mass.resize(state_count(static_cast<int>(layer.inputs)));
    return false;
  }
  work = butterfly_seconds(width) + kSecondsPerException * static_cast<double>(plan->visited);
  apply_butterfly(*plan, allowance, distribution);
  if (layer.units < width) keep_bits(distribution, square.offset(), static_cast<int>(layer.units));
  job.note(Method::kButterfly);
  return true;
}

void apply_layer(Job& job, const Layer& layer, std::size_t position, Distribution& distribution, WorkMeter& meter) {
  job.limits.require_states("a layer", layer.units, 8);
  if (job.may_renumber && RenumberedNetwork::would_help(layer)) throw NeedsRenumbering();
  const std::vector<double>& mass = distribution.mass;
  // Counting all the states with mass would cost as much as a butterfly, so a long count is extrapolated.
  constexpr double kEnough = 1024;
  double with_mass = 0;
  std::size_t seen = 0;
  for (; seen < mass.size() && with_mass < kEnough; ++seen) with_mass += mass[seen] != 0 ? 1 : 0;
  const double seconds =
      dense_seconds(with_mass * static_cast<double>(mass.size()) / static_cast<double>(seen), layer.units);
  double work = seconds;
  const bool is_done = try_butterfly(job, layer, seconds, meter.left(position), distribution, work);
  meter.charge(work, position);
  if (is_done) return;
  job.limits.require("a dense layer", dense_bytes(layer.inputs, layer.units), seconds);
  apply_dense(layer, distribution);
  job.note(Method::kDense);
}

}  // namespace

Distribution propagate_forward(Job& job, State input) {
  const Network& network = job.network;
  if (job.method == Method::kReference) {
    job.note(Method::kReference);
    return reference_distribution(network, input, job.limits);
  }
  if (std::optional<Distribution> joint = joint_by_support(job)) return std::move(*joint);
  WorkMeter meter(job.extra_work, network.depth());
  Distribution distribution = top_distribution(job, input);
  const bool may_be_lazy = job.method == Method::kAuto || job.method == Method::kLazy;
  LayerBuffer buffer;
  for (std::size_t position = network.rbm() != nullptr ? 0 : 1; position < network.depth();) {
    const std::size_t eager_end = may_be_lazy ? next_lazy_start(job, position) : network.depth();
    if (eager_end == position) position = apply_lazy_stretch(job, position, distribution, meter);
    for (; position < eager_end; ++position) {
      network.fill(position, 1, buffer);
      apply_layer(job, buffer[0], position, distribution, meter);
    }
  }
  return distribution;
}

}  // namespace beliefbench::evaluation
