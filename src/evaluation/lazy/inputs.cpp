#include <algorithm>
#include <bit>

#include "evaluation/dense.hpp"
#include "evaluation/lazy/errors.hpp"
#include "evaluation/lazy/lazy.hpp"
#include "evaluation/lazy/planner.hpp"
#include "evaluation/lazy/state.hpp"
#include "evaluation/outcomes.hpp"

namespace beliefbench::evaluation {
namespace {

struct FirstLayerErrors {
  ErrorLedger ledger;
  double strayed = 0;  // The most mass of one input that starts in other slices.
};

// Gives each input the likely outcomes of the first layer. Nothing if the layer does not copy y sharply enough.
std::optional<FirstLayerErrors> load_inputs(const Layer& layer, double allowance, LazyState& state) {
  const int k = static_cast<int>(layer.inputs);
  FirstLayerErrors errors;
  errors.ledger.relative = outcomes_error(layer.units);
  std::vector<Toggle> units(layer.units);
  for (State y = 0; y < state_count(k); ++y) {
    double label_faults = 0;
    for (int unit = 0; unit < static_cast<int>(layer.units); ++unit) {
      units[unit] = {unit_mask(unit), precise_odds(exact_logit(layer, unit, y))};
      if (unit < k) label_faults += bit_of(y, unit) == 0 ? units[unit].odds.on : units[unit].odds.off;
    }
    if (label_faults * label_faults > allowance) return std::nullopt;
    double lost = 0;
    const double pruned = for_each_outcome(units, 0, 1, allowance / 2, [&](State outcome, double mass) {
      const State wrong_labels = (outcome ^ y) % state_count(k);
      if (wrong_labels == 0) {
        state.add_ideal(static_cast<NarrowState>(outcome), mass);
      } else if (std::has_single_bit(wrong_labels)) {
        state.add_strayed(static_cast<NarrowState>(outcome), std::countr_zero(wrong_labels), mass);
      } else {
        lost += mass;
      }
    });
    errors.ledger.dropped = std::max(errors.ledger.dropped, lost + pruned);
    errors.strayed = std::max(errors.strayed, label_faults);
  }
  return errors;
}

}  // namespace

bool carries_inputs_along(const Job& job) {
  const Network& network = job.network;
  if (job.method != Method::kAuto && job.method != Method::kLazy) return false;
  if (network.k() == 0 || network.depth() < 2) return false;
  for (std::size_t level = 1; level < network.depth(); ++level) {
    if (network.width(level) != static_cast<std::size_t>(network.k()) + network.n()) return false;
  }
  return true;
}

std::optional<KernelWithError> evaluate_lazy_inputs(Job& job) {
  if (!carries_inputs_along(job)) return std::nullopt;
  const Network& network = job.network;
  const int k = network.k();
  const int bits = k + network.n();
  const std::size_t last = network.depth() - 1;

  // With no fold, only the sum over the layers counts, so one of them may take nearly all.
  const StepLimits limits(job.allowance_per_layer(), job.allowance, 1);
  LayerBuffer last_buffer;
  network.fill(last, 1, last_buffer);
  SquareLayer square;
  LazyBatch last_batch;
  if (!square.assign(last_buffer[0]) || square.offset() != k ||
      !LazyPlanner(limits).plan_layer(square.layer(), last_batch))
    return std::nullopt;
  if (LazyState::bytes_needed(bits, k) + 16.0 * static_cast<double>(state_count(bits)) > job.limits.bytes)
    return std::nullopt;

  LazyState state(bits, k, 0);
  LayerBuffer first_buffer;
  network.fill(0, 1, first_buffer);
  std::optional<FirstLayerErrors> first = load_inputs(first_buffer[0], job.allowance / 4, state);
  if (!first) return std::nullopt;
  LazyErrors errors(bits, first->strayed);
  const auto consume = [&](const LazyStep& step, const LazyBatch& batch) {
    const std::span<const Move> moves = batch.moves_of(step);
    const auto flips_an_output = [k](const Move& move) { return move.flips_one_bit() && move.flips >> k != 0; };
    if (step.is_jump() || !std::ranges::all_of(moves, flips_an_output)) return false;
    if (errors.dropped_with(step.errors) > job.allowance - first->ledger.dropped) return false;
    state.apply(step, batch);
    errors.add(step.errors);
    return true;
  };
  if (for_each_lazy_step(network, 1, last, limits, consume) != last || !consume(last_batch.steps[0], last_batch))
    return std::nullopt;

  std::vector<double> mass = zeroed_states(state_count(bits));
  state.fold(mass);
  KernelWithError result{Kernel(k, network.n()), {}};
  for (State y = 0; y < result.kernel.rows(); ++y) {
    for (State x = 0; x < result.kernel.columns(); ++x) result.kernel(y, x) = mass[y + (x << k)];
  }
  result.error.add(first->ledger);
  result.error.add(errors.ledger());
  job.note(Method::kLazy);
  return result;
}

}  // namespace beliefbench::evaluation
