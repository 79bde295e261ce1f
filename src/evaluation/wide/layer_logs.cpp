#include "evaluation/wide/layer_logs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/wide/bit_rows.hpp"
#include "evaluation/wide/row_sums.hpp"
#include "evaluation/wide/scores.hpp"
#include "numerics/exact_sum.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr double kSecondsPerLogitTerm = 2e-9;
constexpr double kSecondsPerSurprise = 5e-8;
constexpr double kSecondsPerRowTerm = 1e-9;
constexpr std::size_t kSurprisesAtOnce = 1 << 17;

// With the exponents multiplied in, which is exact but for underflow. Empty if that is too large for tables.
std::optional<LayerBuffer> plain_layer(const Layer& layer) {
  LayerBuffer buffer;
  buffer.reset(std::vector{layer.inputs, layer.units}, false);
  std::ranges::copy(layer.biases.first(layer.units), buffer.biases().begin());
  const std::span<double> weights = buffer.weights();
  for (std::size_t at = 0; at < weights.size(); ++at)
    weights[at] = layer.exponents.empty() ? layer.weights[at] : std::ldexp(layer.weights[at], layer.exponents[at]);
  if (!(layer_size(buffer[0]) <= kLargestSize)) return std::nullopt;
  return buffer;
}

// Adds W'v to the `tilts`, and b . v and the log of the sum over h to the `start`.
Logs through_tables(const Layer& layer, std::span<const long double> prior, BitRows rows,
                    std::vector<long double> tilts, Logs start, Progress& progress) {
  const std::size_t bits = layer.inputs;
  LayerBuffer upward;
  upward.reset(std::vector{layer.units, bits + 1}, false);
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    for (std::size_t bit = 0; bit <= bits; ++bit)
      upward.weights()[bit * layer.units + unit] = bit < bits ? layer.row(unit)[bit] : layer.biases[unit];
  }
  for_row_sums(upward[0], rows, progress, [&](std::size_t row, std::span<const long double> sums) {
    for (std::size_t bit = 0; bit < bits; ++bit) tilts[row * bits + bit] += sums[bit];
    start.values[row] += sums.back();
  });
  const Logs sums = tilted_sums(layer, -1, prior, std::move(tilts), rows.size(), progress);
  for (std::size_t row = 0; row < rows.size(); ++row) start.values[row] += sums.values[row];
  start.absolute += sums.absolute + 2 * row_sums_error(upward[0]);
  start.relative += kPriorError;
  return start;
}

// Sets surprises[2 * unit + bit] to -log p(bit | state). Each is within 9 roundings, and 4 roundings of itself.
void fill_surprises(const Layer& layer, std::size_t unit, BitRows above, std::size_t state, double* surprises) {
  const auto logit = static_cast<double>(logit_at_row(layer, unit, above, state));
  const double likely = softplus(-std::abs(logit));
  surprises[2 * unit] = likely + std::max(logit, 0.0);
  surprises[2 * unit + 1] = likely + std::max(-logit, 0.0);
}

// The states above are the rows of `above` from `first_state` on.
Logs through_terms(const Layer& layer, BitRows above, std::size_t first_state, const Logs& prior, BitRows rows,
                   Progress& progress) {
  const std::size_t units = layer.units;
  const std::size_t at_once = std::clamp<std::size_t>(kSurprisesAtOnce / (units + 1), 1, prior.values.size());
  std::vector<double> surprises(at_once * 2 * units);
  std::vector<LogSum> totals(rows.size());
  for (std::size_t first = 0; first < prior.values.size(); first += at_once) {
    const std::size_t count = std::min(at_once, prior.values.size() - first);
    parallel_blocks(count * units, 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at)
        fill_surprises(layer, at % units, above, first_state + first + at / units, &surprises[at / units * 2 * units]);
    });
    parallel_blocks(rows.size(), 1 + kSurprisesAtOnce / (1 + count * units), [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t state = 0; state < count; ++state) {
          const double* own = surprises.data() + state * 2 * units;
          long double log = prior.values[first + state];
          for (std::size_t unit = 0; unit < units && (unit % 16 != 0 || totals[row].matters(log)); ++unit)
            log -= own[2 * unit + static_cast<std::size_t>(rows.bit(row, unit))];
          totals[row].add(log);
        }
      }
    });
    progress.advance(static_cast<double>(count) *
                     logs_given_cost(layer.inputs, units, static_cast<double>(rows.size())).seconds);
  }
  const auto n = static_cast<double>(units);
  Logs result{{},
              prior.absolute + 9 * kRounding * n + LogSum::error(static_cast<double>(prior.values.size())),
              prior.relative + 4 * kRounding + (n + 2) * wide_error(1)};
  for (const LogSum& total : totals) result.values.push_back(total.log());
  return result;
}

}  // namespace

long double logit_at_row(const Layer& layer, std::size_t unit, BitRows above, std::size_t state) {
  long double sum = layer.biases[unit];
  long double size = std::abs(sum);
  bool is_plain = true;
  for (std::size_t input = 0; input < layer.inputs; ++input) {
    const double term = layer.row(unit)[input] * static_cast<int>(above.bit(state, input));
    sum += term;
    size += std::abs(term);
    is_plain &= term == 0 || layer.exponent(unit, input) == 0;
  }
  if (is_plain && size * layer.inputs * kLongRounding <= kRounding * std::max(std::abs(sum), 1.0L)) return sum;
  ExactSum exact;
  exact.add(layer.biases[unit]);
  for (std::size_t input = 0; input < layer.inputs; ++input) {
    if (above.bit(state, input)) exact.add(layer.row(unit)[input], layer.exponent(unit, input));
  }
  return exact.take(1e400L);
}

std::optional<Logs> layer_logs(LayerWay way, const Layer& layer, const Logs& prior, BitRows rows, Progress& progress) {
  Logs result;
  if (way == LayerWay::kTerms) {
    // An empty layer has one state, which BitRows cannot list.
    const Logs certain{{0}};
    result =
        through_terms(layer, all_states(layer.inputs).view(), 0, layer.inputs == 0 ? certain : prior, rows, progress);
  } else {
    const std::optional<LayerBuffer> plain = plain_layer(layer);
    if (!plain) return std::nullopt;
    result = through_tables((*plain)[0], prior.values, rows, std::vector<long double>(rows.size() * layer.inputs),
                            {std::vector<long double>(rows.size()), prior.absolute, prior.relative}, progress);
  }
  result.absolute += result.relative * static_cast<double>(layer.inputs);
  return result;
}

Logs logs_given(const Layer& layer, BitRows above, std::size_t state, BitRows rows, Progress& progress) {
  return through_terms(layer, above, state, {{0}}, rows, progress);
}

std::optional<Logs> two_layer_logs(const Layer& first, const Layer& second, BitRows rows, Progress& progress) {
  const std::optional<LayerBuffer> upper = plain_layer(first);
  const std::optional<LayerBuffer> lower = plain_layer(second);
  if (!upper || !lower) return std::nullopt;
  const std::size_t bits = first.units;
  const auto m = static_cast<double>(bits);
  std::vector<long double> tilts(rows.size() * bits);
  Logs start{std::vector<long double>(rows.size()),
             row_sums_error((*upper)[0]) + m * kCallError + (m + 4) * wide_error(layer_size((*upper)[0]) + m)};
  for_row_sums((*upper)[0], rows, progress, [&](std::size_t row, std::span<const long double> logits) {
    std::ranges::copy(logits, tilts.data() + row * bits);
    for (const long double logit : logits) start.values[row] -= long_softplus(logit);
  });
  StoredRows outputs{second.units};
  for (std::size_t row = 0; row < rows.size(); ++row) outputs.append(rows, row, first.inputs);
  return through_tables((*lower)[0], {}, outputs.view(), std::move(tilts), std::move(start), progress);
}

EvaluationCost logs_given_cost(std::size_t inputs, std::size_t units, double rows) {
  const auto in = static_cast<double>(inputs);
  const auto n = static_cast<double>(units);
  return {n * (kSecondsPerSurprise + kSecondsPerLogitTerm * in) + rows * (1e-8 + kSecondsPerRowTerm * n),
          16 * (n + kSurprisesAtOnce) + 64 * rows + 12 * in * n};
}

EvaluationCost layer_logs_cost(LayerWay way, std::size_t inputs, std::size_t units, double rows) {
  if (way == LayerWay::kTables) return row_sums_cost(units, inputs + 1, rows) + tilted_sums_cost(inputs, units, rows);
  const EvaluationCost each = logs_given_cost(inputs, units, rows);
  const double states = std::exp2(static_cast<double>(inputs));
  return {states * each.seconds, each.bytes + 4 * states};
}

}  // namespace beliefbench::evaluation
