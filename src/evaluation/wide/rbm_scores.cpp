#include "evaluation/wide/rbm_scores.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evaluation/logits.hpp"
#include "evaluation/wide/bit_rows.hpp"
#include "evaluation/wide/row_sums.hpp"
#include "evaluation/wide/tilted_sums.hpp"

namespace beliefbench::evaluation {
namespace {

// From `count` visible units, from `first` on, to the hidden ones; and to one more, whose weights are their biases.
LayerBuffer layer_to_hidden(const Rbm& rbm, std::size_t first, std::size_t count) {
  LayerBuffer buffer;
  buffer.reset(std::vector{count, rbm.hidden() + 1}, false);
  const MutableLayer layer = buffer.edit(0);
  for (std::size_t unit = 0; unit < rbm.hidden(); ++unit)
    std::copy_n(rbm.weights.data() + unit * rbm.visible() + first, count, layer.row(unit).begin());
  std::copy_n(rbm.visible_biases.data() + first, count, layer.row(rbm.hidden()).begin());
  std::ranges::copy(rbm.hidden_biases, layer.biases.begin());
  return buffer;
}

// From the hidden units to the visible ones from `first` on.
LayerBuffer layer_to_visible(const Rbm& rbm, std::size_t first) {
  LayerBuffer buffer;
  buffer.reset(std::vector{rbm.hidden(), rbm.visible() - first}, false);
  const MutableLayer layer = buffer.edit(0);
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    layer.biases[unit] = rbm.visible_biases[first + unit];
    for (std::size_t hidden = 0; hidden < layer.inputs; ++hidden)
      layer.row(unit)[hidden] = rbm.weights[hidden * rbm.visible() + first + unit];
  }
  return buffer;
}

Layer upward_layer(const Rbm& rbm) {
  return {rbm.visible(), rbm.hidden(), rbm.weights, {}, rbm.hidden_biases};
}

// A bias such as -1e30 stands for minus infinity, and would swamp a bound that grows with the sizes. A unit that is 100
// nats from ever being on changes a sum over its two states by under e^-100, which the bound's margin covers.
Rbm with_lowest_biases_raised(Rbm rbm) {
  std::vector<double> lowest_visible(rbm.visible(), -100);
  for (std::size_t hidden = 0; hidden < rbm.hidden(); ++hidden) {
    double lowest = -100;
    for (std::size_t unit = 0; unit < rbm.visible(); ++unit) {
      const double reach = 2 * std::abs(rbm.weights[hidden * rbm.visible() + unit]);
      lowest -= reach;
      lowest_visible[unit] -= reach;
    }
    rbm.hidden_biases[hidden] = std::max(rbm.hidden_biases[hidden], lowest);
  }
  for (std::size_t unit = 0; unit < rbm.visible(); ++unit)
    rbm.visible_biases[unit] = std::max(rbm.visible_biases[unit], lowest_visible[unit]);
  return rbm;
}

BoundedLog rbm_log_partition(const Rbm& rbm, RbmSide side, Progress& progress) {
  if (side == RbmSide::kVisible)
    return log_total({upward_layer(rbm), {rbm.visible_biases.begin(), rbm.visible_biases.end()}, 1}, progress);
  return log_total({layer_to_visible(rbm, 0)[0], {rbm.hidden_biases.begin(), rbm.hidden_biases.end()}, 1}, progress);
}

// For each input y, the log of the sum of the unnormalised p(y, x) over x.
std::vector<BoundedLog> input_partitions(const Rbm& rbm, RbmSide side, BitRows inputs, Progress& progress) {
  const std::size_t k = inputs.columns;
  const std::size_t hidden = rbm.hidden();
  const LayerBuffer given = layer_to_hidden(rbm, 0, k);
  const double size = rbm_size(rbm) + static_cast<double>(hidden + rbm.visible());
  const double error = row_sums_error(given[0]) + wide_error(size);
  std::vector<BoundedLog> logs(inputs.size());
  if (side == RbmSide::kVisible) {
    const LayerBuffer outputs = layer_to_hidden(rbm, k, rbm.visible() - k);
    const Layer own = outputs[0];
    for_row_sums(given[0], inputs, progress, [&](std::size_t row, std::span<const long double> logits) {
      const std::vector<double> biases(logits.begin(), logits.end() - 1);
      const StateWeights weights({own.inputs, hidden, own.weights, {}, biases},
                                 {own.row(hidden).begin(), own.row(hidden).end()}, 1);
      const BoundedLog total = log_total(weights, progress);
      logs[row] = {logits.back() + total.value, total.error + error + kRounding * weights.size()};
    });
    return logs;
  }
  std::vector<long double> tilts(inputs.size() * hidden);
  for_row_sums(given[0], inputs, progress, [&](std::size_t row, std::span<const long double> logits) {
    std::copy_n(logits.begin(), hidden, tilts.data() + row * hidden);
    logs[row].value = logits.back();
  });
  const Logs sums = tilted_sums(layer_to_visible(rbm, k)[0], 1, {}, std::move(tilts), logs.size(), progress);
  for (std::size_t row = 0; row < logs.size(); ++row)
    logs[row] = {logs[row].value + sums.values[row], sums.absolute + error};
  return logs;
}

}  // namespace

double rbm_size(const Rbm& rbm) {
  double size = layer_size(upward_layer(rbm));
  for (const double bias : rbm.visible_biases) size += std::abs(bias);
  return size;
}

std::vector<BoundedLog> unnormalised_logs(const Rbm& rbm, BitRows rows, Progress& progress) {
  if (rows.size() == 0) return {};
  const LayerBuffer layer = layer_to_hidden(rbm, 0, rbm.visible());
  const auto hidden = static_cast<double>(rbm.hidden());
  const double error =
      row_sums_error(layer[0]) + hidden * kCallError + (hidden + 2) * wide_error(rbm_size(rbm) + hidden);
  std::vector<BoundedLog> logs(rows.size());
  for_row_sums(layer[0], rows, progress, [&](std::size_t row, std::span<const long double> logits) {
    long double log = logits.back();
    for (const long double logit : logits.first(rbm.hidden())) log += long_softplus(logit);
    logs[row] = {log, error};
  });
  return logs;
}

EvaluationCost rbm_partition_cost(const Rbm& rbm, RbmSide side) {
  const auto cost = [](const Layer& layer) {
    return StateWeights::cost(layer.inputs, layer.units, units_that_suit(layer, false).size());
  };
  return side == RbmSide::kVisible ? cost(upward_layer(rbm)) : cost(layer_to_visible(rbm, 0)[0]);
}

Scores rbm_scores(const Rbm& given, std::size_t k, RbmSide side, BitRows rows, Progress& progress) {
  const Rbm rbm = with_lowest_biases_raised(given);
  Scores scores{unnormalised_logs(rbm, rows, progress)};
  scores.method = side == RbmSide::kHidden ? "hidden" : k == 0 ? "visible" : "outputs";
  for (std::size_t unit = k; unit < rbm.visible(); ++unit) {
    const long double rise = static_cast<long double>(rbm.visible_biases[unit]) - given.visible_biases[unit];
    for (std::size_t row = 0; rise > 0 && row < rows.size(); ++row) {
      if (rows.bit(row, unit))
        scores.rows[row] = scores.rows[row] - BoundedLog{rise, wide_error(static_cast<double>(rise))};
    }
  }
  if (k == 0) {
    scores.partition = rbm_log_partition(rbm, side, progress);
    for (BoundedLog& row : scores.rows) row = row - *scores.partition;
    return scores;
  }
  const InputGroups groups(rows, k);
  const std::vector<BoundedLog> partitions = input_partitions(rbm, side, groups.inputs.view(), progress);
  for (std::size_t group = 0; group < partitions.size(); ++group) {
    for (const std::size_t row : groups.members[group]) scores.rows[row] = scores.rows[row] - partitions[group];
  }
  return scores;
}

EvaluationCost rbm_scores_cost(const Rbm& rbm, std::size_t k, RbmSide side, double rows) {
  const EvaluationCost own = row_sums_cost(rbm.visible(), rbm.hidden() + 1, rows);
  if (k == 0) return own + rbm_partition_cost(rbm, side);
  const double inputs = std::min(rows, std::exp2(static_cast<double>(k)));
  const EvaluationCost each = StateWeights::cost(rbm.visible() - k, rbm.hidden());
  return own + row_sums_cost(k, rbm.hidden() + 1, inputs) +
         (side == RbmSide::kHidden ? tilted_sums_cost(rbm.hidden(), rbm.visible() - k, inputs)
                                   : EvaluationCost{inputs * each.seconds, each.bytes * thread_count()});
}

}  // namespace beliefbench::evaluation
