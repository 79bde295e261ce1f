#include "evaluation/rbm/top.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/outcomes.hpp"
#include "evaluation/rbm/factor_tables.hpp"
#include "evaluation/rbm/narrow_units.hpp"
#include "evaluation/rbm/view.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kTopStatesPerTask = 1 << 14;
constexpr double kSecondsPerFactor = 3e-8;

// The broad units are summed at every state, on top of the narrow ones and the visible biases.
Distribution from_every_state(const RbmView& rbm, const NarrowUnits& narrow, const Limits& limits) {
  const std::size_t states = state_count(static_cast<int>(rbm.visible()));
  const Layer hidden = rbm.hidden_layer();
  const std::vector<std::size_t>& broad = narrow.broad_units();
  const bool has_narrow = broad.size() < rbm.hidden();
  std::vector<std::size_t> blunt;
  std::vector<std::size_t> steep;
  double largest_broad = 0;
  // The narrow units' tables are freed before the masses are made, and are no larger.
  const double bytes = narrow.bytes() + 24.0 * states;
  for (const std::size_t unit : broad) {
    const bool has_table = rbm.visible() >= FactorTables::kLeastBits && FactorTables::is_blunt(hidden, unit) &&
                           bytes + FactorTables::kBytesPerUnit * (blunt.size() + 1) <= limits.bytes;
    (has_table ? blunt : steep).push_back(unit);
    largest_broad = std::max(largest_broad, row_size(hidden, unit));
  }
  const double seconds = kSecondsPerFactor * steep.size() + FactorTables::kSecondsPerFactor * blunt.size();
  limits.require("the RBM", bytes, narrow.seconds() + states * seconds);
  // Not zeroed, so that the threads share the page faults.
  const auto logs = std::make_unique_for_overwrite<long double[]>(states);
  if (has_narrow) narrow.dense_logs({logs.get(), states});
  const FactorTables tables(hidden, blunt);
  const std::size_t block = std::min<std::size_t>(states, FactorTables::kBlock);
  std::vector<long double> tops(states / block);
  std::vector<long double> bottoms(tops.size());
  parallel_blocks(states, block, [&](std::size_t begin, std::size_t end) {
    const std::span<long double> own(&logs[begin], end - begin);
    if (!has_narrow) fill_sums(rbm.visible_biases(), weight_of_state(rbm.visible_biases(), begin), own);
    bottoms[begin / block] = std::ranges::min(own);
    tables.add_logs(begin, own);
    std::vector<long double> sums(steep.empty() ? 0 : block);
    for (const std::size_t unit : steep) {
      fill_sums(hidden.row(unit), hidden.biases[unit] + weight_of_state(hidden.row(unit), begin), sums);
      for (std::size_t low = 0; low < block; ++low) own[low] += long_softplus(sums[low]);
    }
    tops[begin / block] = std::ranges::max(own);
  });
  const long double top = std::ranges::max(tops);
  Distribution result{zeroed_states(states), {}};
  parallel_blocks(states, kTopStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (State state = begin; state < end; ++state) result.mass[state] = exp_of_long(logs[state] - top);
  });
  // A broad unit only raises a logarithm, so no term, partial sum or difference from the top is larger than this.
  const auto size = static_cast<double>(std::abs(top) + std::abs(std::ranges::min(bottoms)) + 1);
  const double start = has_narrow ? narrow.error() + 2 * kLongRounding * size
                                  : summed_logit_error(rbm.visible(), rbm.size_of_visible_biases());
  // Each broad unit has kCallError, so a blunt one adds the rest of its own error. The tables' last step is booked as
  // two more units.
  const double per_unit = summed_logit_error(2 * rbm.visible(), largest_broad) + kCallError + 2 * kLongRounding * size;
  result.error.relative = start + static_cast<double>(broad.size() + (blunt.empty() ? 0 : 2)) * per_unit +
                          (FactorTables::kUnitError - kCallError) * blunt.size() + kLongRounding * size + kCallError;
  return result;
}

// Where no unit matters, a state has just the product of its visible biases.
Distribution from_few_states(const RbmView& rbm, const NarrowUnits& narrow, const Limits& limits) {
  const std::size_t states = state_count(static_cast<int>(rbm.visible()));
  limits.require("the RBM", narrow.bytes() + 8.0 * states + narrow.sparse_bytes(), narrow.seconds());
  std::vector<double> mass = zeroed_states(states);
  const std::vector<std::vector<StateLog>> parts = narrow.sparse_logs(mass);
  const FixedGrid& grid = narrow.grid();
  Fixed top_of_biases = 0;
  std::vector<UnitOdds> factors;
  for (const double bias : rbm.visible_biases()) {
    top_of_biases += grid.fixed(std::max(bias, 0.0));
    factors.push_back({std::exp(-std::max(bias, 0.0)), std::exp(std::min(bias, 0.0))});
  }
  Fixed top = top_of_biases;
  for (const std::vector<StateLog>& part : parts) {
    for (const StateLog& each : part) top = std::max(top, each.log);
  }
  const auto mass_of = [&](Fixed log) { return exp_of_long(grid.real<long double>(log - top)); };
  const std::size_t low_bits = std::min<std::size_t>(factors.size(), std::countr_zero(kTopStatesPerTask));
  std::vector<double> scales(states >> low_bits);
  fill_product_table(std::span(factors).subspan(low_bits), mass_of(top_of_biases), scales.data());
  parallel_for(scales.size(), [&](std::size_t high) {
    fill_product_table(std::span(factors).first(low_bits), scales[high], &mass[high << low_bits]);
  });
  parallel_for(parts.size(), [&](std::size_t part) {
    for (const StateLog& each : parts[part]) mass[each.state] = mass_of(each.log);
  });
  // An exponent has two long roundings, and is under 750 in size unless its mass underflows.
  return {std::move(mass),
          {.relative = narrow.error() + 2 * 750 * kLongRounding + kCallError +
                       (kLibraryRoundings + 1) * rbm.visible() * kRounding}};
}

}  // namespace

Distribution rbm_distribution(const Rbm& rbm, bool search, const Limits& limits) {
  limits.require_states("the RBM", rbm.visible(), 8);
  const RbmView view(rbm);
  const NarrowUnits narrow(view, search, limits);
  Distribution result =
      narrow.are_sparse() ? from_few_states(view, narrow, limits) : from_every_state(view, narrow, limits);

  // The largest entry is 1. The sum has the entries' relative error again.
  const double scale = 1 / total_mass(result.mass);
  parallel_blocks(result.mass.size(), kTopStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (State state = begin; state < end; ++state) result.mass[state] *= scale;
  });
  const double log_error = 2 * result.error.relative + summation_error(result.mass.size()) + 2 * kRounding;
  result.error.relative = std::expm1(log_error < 10 && !std::isnan(scale) ? log_error : 10);
  return result;
}

}  // namespace beliefbench::evaluation
