#include "evaluation/support/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "evaluation/rbm/top.hpp"
#include "evaluation/square_layer.hpp"
#include "evaluation/support/sparse_distribution.hpp"
#include "evaluation/widest_level.hpp"
#include "evaluation/work_meter.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::evaluation {

namespace {

// A state costs about as much as this many of a butterfly.
constexpr double kListedStatesAState = 256;
constexpr double kSecondsAState = 3e-7;
constexpr std::size_t kTermsAState = 3;
// A run of several layers that has more is cut shorter.
constexpr double kOutcomesAState = 8;
// Its mass, and its place in a list that grows.
constexpr double kBytesAnRbmState = 56;
constexpr double kNoLimit = std::numeric_limits<double>::infinity();

std::size_t widest_layer(const Network& network) {
  return widest_level(network, 1, network.depth() + 1);
}

bool is_worth_trying(const Job& job) {
  if (job.network.depth() == 0 || (job.method != Method::kAuto && job.method != Method::kSupport)) return false;
  const std::size_t kernel_bits = job.network.k() + job.network.n();
  return job.method == Method::kSupport || widest_layer(job.network) > std::max<std::size_t>(kernel_bits + 1, 13);
}

/// Whether the states are as short here as they are soon after, so that it is a good place to list them.
bool is_waist(const Network& network, std::size_t level) {
  const auto words = [&](std::size_t at) {
    return StateList::words_for(network.k() + network.width(std::min(at, network.depth())));
  };
  return words(level) <= std::min(words(level + 1), words(level + 2));
}

/// Appends at most `reach` layers from `first` on, and returns how many. Every state costs a run something, so a run
/// goes on until its circuit costs as much.
std::size_t gather_layers(const Job& job, std::size_t first, std::size_t reach, std::size_t states, Circuit& circuit) {
  const std::size_t furthest = std::min(first + reach, job.network.depth());
  std::size_t end = furthest;
  while (end > first && !is_waist(job.network, end)) --end;
  if (end == first) end = furthest;
  if (end > first + 1) circuit.reserve((kTermsAState + 1) * states);
  LayerBuffer buffer;
  std::size_t position = first;
  while (position < end) {
    checkpoint();
    job.network.fill(position, 1, buffer);
    if (!circuit.append(buffer[0])) break;
    ++position;
    const double share_of_memory = circuit.bytes() / job.limits.bytes;
    const bool is_enough = circuit.size() >= kTermsAState * states || share_of_memory > 1.0 / 64;
    if ((is_enough && is_waist(job.network, position)) || share_of_memory > 1.0 / 8) break;
  }
  return position - first;
}

/// Takes the states through every layer. False if it gives way to the methods that list all states.
bool pass_down(Job& job, SparseDistribution& states) {
  const Network& network = job.network;
  const std::size_t widest = widest_layer(network);
  const bool may_give_way = job.method == Method::kAuto && widest <= SquareLayer::kMaxWidth;
  // The output can have this many states at any resolution, so only those beyond are extra work.
  const auto needed = static_cast<double>(state_count(network.k() + network.n()));
  const double listed = may_give_way ? std::ldexp(states.errors().size(), static_cast<int>(widest)) : kNoLimit;
  const double by_listing = std::max(listed / kListedStatesAState, std::min(2 * needed, listed / 8));
  WorkMeter meter(job.extra_work, network.depth());
  std::size_t reach = network.depth();
  for (std::size_t position = 0; position < network.depth();) {
    Circuit circuit = states.start_circuit(network.width(position));
    const std::size_t layers = gather_layers(job, position, reach, states.size(), circuit);
    if (layers == 0) {
      if (may_give_way) return false;
      throw Unsupported(fmt::format("layer {} has weights too large for the support method{}", position + 1,
                                    job.method == Method::kAuto ? ", and the network is too wide for any other" : ""));
    }
    const std::size_t last = position + layers - 1;
    const double by_work = 2 * needed + meter.left(last) / kSecondsAState;
    const double by_memory = std::min(states.affordable_outcomes(circuit), 0x1p31);
    const double by_merging = layers > 1 ? kOutcomesAState * static_cast<double>(states.size()) : kNoLimit;
    const std::optional<std::size_t> outcomes =
        states.apply(std::move(circuit), layers, std::min({by_listing, by_work, by_memory, by_merging}));
    if (!outcomes && layers == 1) {
      if (by_work < std::min(by_listing, by_memory)) throw Costly();
      if (may_give_way) return false;
      throw TooLarge(fmt::format(
          "layer {} has over {:.0f} likely states, which is more than {} allows; a coarser {} may have fewer",
          position + 1, by_memory, field_name("max_bytes"), field_name("resolution")));
    }
    // Paths are merged only at the end of a run, so runs must be short where many paths meet.
    if (!outcomes || *outcomes > 2 * states.size()) {
      reach = std::max<std::size_t>(layers / 2, 1);
    } else if (2 * *outcomes < 3 * states.size()) {
      reach = std::max(reach, 2 * layers);
    }
    if (!outcomes) continue;
    const double extra_states = std::max(0.0, static_cast<double>(states.size()) - 2 * needed);
    meter.charge(kSecondsAState * extra_states * static_cast<double>(layers), last);
    position += layers;
  }
  job.note(Method::kSupport);
  return true;
}

}  // namespace

std::optional<KernelWithError> evaluate_support(Job& job) {
  if (!is_worth_trying(job)) return std::nullopt;
  SparseDistribution states(job.network.k(), widest_layer(job.network), job.allowance_per_layer(), job.limits.bytes);
  for (State y = 0; y < state_count(job.network.k()); ++y) states.add(y, y, 1);
  if (!pass_down(job, states)) return std::nullopt;
  KernelWithError result{Kernel(job.network.k(), job.network.n()), worst_of(states.errors())};
  states.write(result.kernel.values());
  return result;
}

std::optional<Distribution> joint_by_support(Job& job) {
  const Rbm* rbm = job.network.rbm();
  if (rbm == nullptr || !is_worth_trying(job)) return std::nullopt;
  // Where all states can be listed, that is cheaper unless the RBM has far fewer. It also keeps a rare input's row.
  const std::size_t widest = widest_layer(job.network);
  if (job.method == Method::kAuto && widest <= SquareLayer::kMaxWidth &&
      (job.network.k() > 0 || rbm->visible() + 8 > widest))
    return std::nullopt;
  Distribution joint = rbm_distribution(*rbm, true, job.limits);
  job.limits.require_states("the RBM's states", rbm->visible(), kBytesAnRbmState);
  SparseDistribution states(0, widest, job.allowance_per_layer(), job.limits.bytes);
  for (State state = 0; state < joint.mass.size(); ++state) states.add(0, state, joint.mass[state]);
  if (!pass_down(job, states)) return std::nullopt;
  joint.mass = zeroed_states(state_count(job.network.k() + job.network.n()));
  states.write(joint.mass);
  joint.error.add(states.errors().front());
  return joint;
}

}  // namespace beliefbench::evaluation
