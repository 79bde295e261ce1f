#include "evaluation/rbm_top.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/outcomes.hpp"
#include "evaluation/rbm_boosts.hpp"
#include "evaluation/rbm_factor_tables.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kTopStatesPerTask = 1 << 14;

Layer hidden_layer_of(const Rbm& rbm) {
  return {rbm.visible(), rbm.hidden(), rbm.weights, {}, rbm.hidden_biases};
}

// The error in a state's log mass, where at most `units` hidden units add up to at most `largest`.
double log_mass_error(const Rbm& rbm, double units, double largest) {
  const double biases = largest_row({rbm.visible(), 1, rbm.visible_biases, {}, std::array{0.0}});
  const double per_unit = summed_logit_error(2 * rbm.visible(), largest_row(hidden_layer_of(rbm))) + kCallError;
  // A boost passes through a double and a float, which hold less than some machines' long double.
  const double rounding = std::max(kLongRounding, 0x1p-76);
  return units * (per_unit + 2 * rounding * (largest + biases)) +
         summed_logit_error(2 * rbm.visible() + 2, 2 * (largest + biases));
}

// With `broad` units summed at every state, beside those of the boosts.
Distribution from_every_state(const Rbm& rbm, std::span<const std::size_t> broad, const Boosts& boosts,
                              const Limits& limits) {
  const std::size_t states = state_count(static_cast<int>(rbm.visible()));
  const Layer hidden = hidden_layer_of(rbm);
  std::vector<std::size_t> blunt;
  std::vector<std::size_t> steep;
  const double bytes = 24.0 * states + boosts.bytes();
  for (const std::size_t unit : broad) {
    const bool has_room = bytes + FactorTables::kBytesPerUnit * (blunt.size() + 1) <= limits.bytes;
    (has_room && FactorTables::suit(hidden, unit) ? blunt : steep).push_back(unit);
  }
  limits.require("the RBM", bytes,
                 states * (kSecondsPerFactor * steep.size() + FactorTables::kSecondsPerFactor * blunt.size()));
  const FactorTables tables(hidden, blunt);
  std::vector<long double> logs(states);
  const std::size_t block = std::min<std::size_t>(states, FactorTables::kBlock);
  std::vector<long double> tops(states / block);
  std::vector<double> largest(tops.size());
  boosts.for_each([&](const Boost& boost) { logs[boost.state] = boost.log_factor; });
  parallel_blocks(states, block, [&](std::size_t begin, std::size_t end) {
    std::vector<long double> sums(block);
    const auto sum_weights = [&](std::span<const double> weights, double bias) {
      fill_sums(weights, bias + weight_of_state(weights, begin), sums);
    };
    const std::span<long double> own = std::span(logs).subspan(begin, end - begin);
    tables.add_logs(begin, own);
    for (const std::size_t unit : steep) {
      sum_weights(hidden.row(unit), hidden.biases[unit]);
      for (std::size_t low = 0; low < block; ++low) own[low] += long_softplus(sums[low]);
    }
    largest[begin / block] = static_cast<double>(std::ranges::max(own));
    sum_weights(rbm.visible_biases, 0);
    for (std::size_t low = 0; low < block; ++low) own[low] += sums[low];
    tops[begin / block] = std::ranges::max(own);
  });
  const long double top = std::ranges::max(tops);
  Distribution result{zeroed_states(states), {}};
  parallel_blocks(states, kTopStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (State state = begin; state < end; ++state) result.mass[state] = exp_of_long(logs[state] - top);
  });
  // log_mass_error() books kCallError for each hidden unit, so a blunt one adds the rest of its own error. The tables'
  // last step is booked as two more hidden units.
  const double units = static_cast<double>(broad.size() + (blunt.empty() ? 0 : 2)) + boosts.most_units();
  result.error.relative = log_mass_error(rbm, units, std::ranges::max(largest)) +
                          (FactorTables::kUnitError - kCallError) * blunt.size() + kCallError;
  return result;
}

// Where no unit matters, a state has just the product of its visible biases.
Distribution from_boosts(const Rbm& rbm, Boosts& boosts, std::vector<double> mass) {
  long double top_of_biases = 0;
  std::vector<UnitOdds> factors;
  for (const double bias : rbm.visible_biases) {
    top_of_biases += std::max(bias, 0.0);
    factors.push_back({std::exp(-std::max(bias, 0.0)), std::exp(std::min(bias, 0.0))});
  }
  std::vector<long double> tops(boosts.parts.size(), top_of_biases);
  std::vector<double> largest(boosts.parts.size());
  parallel_for(boosts.parts.size(), [&](std::size_t part) {
    long double top = top_of_biases;
    double factor = 0;
    for (Boost& boost : boosts.parts[part]) {
      factor = std::max(factor, static_cast<double>(boost.log_factor));
      boost.log_factor += weight_of_state(rbm.visible_biases, boost.state);
      top = std::max(top, boost.log_factor);
    }
    tops[part] = top;
    largest[part] = factor;
  });
  const long double top = std::ranges::max(tops);
  const std::size_t low_bits = std::min<std::size_t>(factors.size(), std::countr_zero(kTopStatesPerTask));
  std::vector<double> scales(mass.size() >> low_bits);
  fill_product_table(std::span(factors).subspan(low_bits), exp_of_long(top_of_biases - top), scales.data());
  parallel_for(scales.size(), [&](std::size_t high) {
    fill_product_table(std::span(factors).first(low_bits), scales[high], &mass[high << low_bits]);
  });
  parallel_for(boosts.parts.size(), [&](std::size_t part) {
    for (const Boost& boost : boosts.parts[part]) mass[boost.state] = exp_of_long(boost.log_factor - top);
  });
  return {std::move(mass),
          {.relative = log_mass_error(rbm, boosts.most_units(), std::ranges::max(largest)) +
                       (kLibraryRoundings + 1) * rbm.visible() * kRounding + kCallError}};
}

}  // namespace

Distribution rbm_distribution(const Rbm& rbm, bool search, const Limits& limits) {
  limits.require_states("the RBM", rbm.visible(), 8);
  // All the factors that are left out at a state are together within this of 1.
  constexpr double kLeftOut = 16 * kRounding;
  // The search leaves out what is under its floor, so its sums must be good to well under 1.
  const bool searchable = search && largest_row(hidden_layer_of(rbm)) < 1e12;
  std::vector<double> mass;
  Boosts boosts;
  if (searchable) {
    mass = zeroed_states(state_count(static_cast<int>(rbm.visible())));
    boosts =
        find_boosts(hidden_layer_of(rbm), std::log(kLeftOut / static_cast<double>(rbm.hidden() + 1)), limits, mass);
  } else {
    for (std::size_t unit = 0; unit < rbm.hidden(); ++unit) boosts.broad_units.push_back(unit);
  }
  const bool is_sparse = searchable && boosts.broad_units.empty();
  if (!is_sparse) mass = std::vector<double>();
  Distribution result =
      is_sparse ? from_boosts(rbm, boosts, std::move(mass)) : from_every_state(rbm, boosts.broad_units, boosts, limits);
  if (searchable) result.error.relative += 2 * kLeftOut;

  // The largest entry is 1. The sum has the entries' relative error again.
  const double scale = 1 / total_mass(result.mass);
  parallel_blocks(result.mass.size(), kTopStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (State state = begin; state < end; ++state) result.mass[state] *= scale;
  });
  const double log_error = 2 * result.error.relative + summation_error(result.mass.size()) + 2 * kRounding;
  result.error.relative = std::expm1(std::min(log_error, 10.0));
  return result;
}

}  // namespace beliefbench::evaluation
