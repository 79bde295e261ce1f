#include "evaluation/reference.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/checkpoint.hpp"
#include "numerics/exact_sum.hpp"

namespace beliefbench::evaluation {
namespace {

using LongMass = std::vector<long double>;

struct LongDistribution {
  LongMass mass;
  double roundings = 0;  // The relative error, in roundings of a long double.
};

LongDistribution visible_by_definition(const Rbm& rbm) {
  LongMass logs(state_count(static_cast<int>(rbm.visible())));
  long double size = 0;
  for (State state = 0; state < logs.size(); ++state) {
    if (state % 1024 == 0) checkpoint();
    for (std::size_t input = 0; input < rbm.visible(); ++input) {
      logs[state] += bit_of(state, static_cast<int>(input)) * rbm.visible_biases[input];
    }
    for (std::size_t unit = 0; unit < rbm.hidden(); ++unit) {
      long double logit = rbm.hidden_biases[unit];
      for (std::size_t input = 0; input < rbm.visible(); ++input) {
        logit += bit_of(state, static_cast<int>(input)) * rbm.weights[unit * rbm.visible() + input];
      }
      logs[state] += std::max(logit, 0.0L) + std::log1p(std::exp(-std::abs(logit)));
    }
    size = std::max(size, std::abs(logs[state]));
  }
  const long double top = *std::max_element(logs.begin(), logs.end());
  long double total = 0;
  for (long double& value : logs) total += value = std::exp(value - top);
  for (long double& value : logs) value /= total;

  // No partial sum of a log is larger than the log and the visible biases together; no logit than its parameters.
  for (const double bias : rbm.visible_biases) size += std::abs(bias);
  long double parameters = 0;
  for (const double weight : rbm.weights) parameters += std::abs(weight);
  for (const double bias : rbm.hidden_biases) parameters += std::abs(bias) + 8;
  const long double log_error = (rbm.visible() + 2) * parameters + (rbm.visible() + rbm.hidden() + 2) * size + 4;
  const auto roundings = static_cast<double>(std::min(2 * log_error + logs.size(), 1e30L));
  return {std::move(logs), roundings};
}

void apply_by_definition(const Layer& layer, LongDistribution& distribution) {
  LongMass below(state_count(static_cast<int>(layer.units)));
  LongMass product(below.size());
  ExactSum sum;
  for (State above = 0; above < distribution.mass.size(); ++above) {
    if (distribution.mass[above] == 0) continue;
    checkpoint();
    product[0] = distribution.mass[above];
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      sum.add(layer.biases[unit]);
      for (std::size_t input = 0; input < layer.inputs; ++input) {
        if (bit_of(above, static_cast<int>(input)) == 1) sum.add(layer.row(unit)[input], layer.exponent(unit, input));
      }
      const long double logit = sum.take();
      const long double on = 1 / (1 + std::exp(-logit));
      const long double off = 1 / (1 + std::exp(logit));
      const State bit = unit_mask(static_cast<int>(unit));
      for (State earlier = 0; earlier < bit; ++earlier) {
        product[earlier + bit] = product[earlier] * on;
        product[earlier] *= off;
      }
    }
    for (State state = 0; state < below.size(); ++state) below[state] += product[state];
  }
  // A logit has two roundings, and is at most 750 where its sigmoid shows in a double.
  distribution.roundings += static_cast<double>(layer.units * (2 * 750 + 8) + distribution.mass.size());
  distribution.mass = std::move(below);
}

}  // namespace

Distribution reference_distribution(const Network& network, State input, const Limits& limits) {
  const Rbm* rbm = network.rbm();
  double seconds = 4e-9 * std::exp2(network.k());
  for (std::size_t level = 0; level <= network.depth(); ++level) {
    limits.require_states("for the reference method, a layer", network.width(level), 3 * sizeof(long double));
    if (level > 0)
      seconds += reference_seconds(level == 1 && rbm == nullptr ? 0 : network.width(level - 1), network.width(level));
  }
  if (rbm != nullptr) seconds += 2e-7 * static_cast<double>(rbm->hidden() << rbm->visible());
  limits.require("the reference method", 0, seconds);

  LongDistribution distribution;
  if (rbm != nullptr) {
    distribution = visible_by_definition(*rbm);
  } else {
    distribution.mass.resize(state_count(network.k()));
    distribution.mass[input] = 1;
  }
  LayerBuffer buffer;
  for (std::size_t index = 0; index < network.depth(); ++index) {
    network.fill(index, 1, buffer);
    apply_by_definition(buffer[0], distribution);
  }
  Distribution result{{distribution.mass.begin(), distribution.mass.end()}, {}};
  result.error.add({.relative = distribution.roundings * kLongRounding + kRounding});
  return result;
}

double reference_seconds(std::size_t inputs, std::size_t units) {
  const auto width = static_cast<double>(units);
  return std::exp2(static_cast<double>(inputs)) * (std::exp2(width) * 6e-9 + width * 4e-7);
}

}  // namespace beliefbench::evaluation
