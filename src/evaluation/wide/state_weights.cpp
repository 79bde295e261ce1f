#include "evaluation/wide/state_weights.hpp"

#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kSteepLows = 16;

long double tilt_of_state(std::span<const long double> tilt, State state) {
  long double sum = 0;
  for (const long double part : tilt) {
    if ((state & 1U) != 0) sum += part;
    state >>= 1U;
  }
  return sum;
}

}  // namespace

double layer_size(const Layer& layer) {
  double size = 0;
  for (std::size_t unit = 0; unit < layer.units; ++unit) size += row_size(layer, unit);
  return size;
}

std::vector<std::size_t> units_that_suit(const Layer& layer, bool suit) {
  std::vector<std::size_t> units;
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    if (StateFactors::suits(layer, unit) == suit) units.push_back(unit);
  }
  return units;
}

StateWeights::StateWeights(const Layer& layer, std::vector<long double> tilt, int power)
    : layer_(layer),
      tilt_(std::move(tilt)),
      power_(power),
      size_(layer_size(layer)),
      tables_(layer, units_that_suit(layer, true)),
      steep_(units_that_suit(layer, false)) {
  for (const long double part : tilt_) size_ += static_cast<double>(std::abs(part));
  for (State state = 0; state < std::min(kSteepLows, block_states()); ++state) {
    for (const std::size_t unit : steep_) steep_sums_.push_back(weight_of_state(layer.row(unit), state));
  }
  for (State state = 0; state < tables_.lows(); ++state) {
    const Scaled factor = Scaled::exp(tilt_of_state(tilt_, state));
    low_mantissas_.push_back(factor.mantissa);
    low_exponents_.push_back(factor.exponent);
  }
}

void StateWeights::fill(std::size_t block, ScaledSpan weights) const {
  const std::size_t lows = tables_.lows();
  const std::size_t states = lows * tables_.rows();
  ScaledArray padded(weights.size() < states ? states : 0);
  const ScaledSpan products = weights.size() < states ? padded.span() : weights;
  std::array<long double, state_count(StateFactors::kMiddleBits)> row_logs{};
  tables_.fill(block, products, row_logs);
  for (std::size_t first = 0; first < weights.size(); first += lows) {
    const Scaled row = Scaled::exp(tilt_of_state(tilt_, block * states + first) + power_ * row_logs[first / lows]);
    const ScaledSpan own = products.part(first, lows);
    if (power_ < 0) {
      for (double& mantissa : own.mantissas) mantissa = 1 / mantissa;
      for (double& exponent : own.exponents) exponent = -exponent;
    }
    for (std::size_t low = 0; low < lows; ++low) own.mantissas[low] *= row.mantissa * low_mantissas_[low];
    for (std::size_t low = 0; low < lows; ++low) own.exponents[low] += row.exponent + low_exponents_[low];
  }
  if (weights.size() < states) {
    std::copy_n(products.mantissas.begin(), weights.size(), weights.mantissas.begin());
    std::copy_n(products.exponents.begin(), weights.size(), weights.exponents.begin());
  }
  if (!steep_.empty()) multiply_steep(block * states, weights);
}

void StateWeights::multiply_steep(State first, ScaledSpan weights) const {
  std::vector<long double> starts(steep_.size());
  for (std::size_t state = 0; state < weights.size(); ++state) {
    if (state % 1024 == 0) checkpoint();
    for (std::size_t index = 0; state % kSteepLows == 0 && index < steep_.size(); ++index)
      starts[index] = layer_.biases[steep_[index]] + weight_of_state(layer_.row(steep_[index]), first + state);
    const long double* lows = &steep_sums_[state % kSteepLows * steep_.size()];
    long double log = 0;
    for (std::size_t index = 0; index < steep_.size(); ++index) log += long_softplus(starts[index] + lows[index]);
    weights.multiply(state, Scaled::exp(power_ * log));
  }
}

double StateWeights::error() const {
  const auto units = static_cast<double>(layer_.units);
  return units * StateFactors::kUnitError + 32 * kRounding +
         (2 * units + 6 * static_cast<double>(bits()) + 40) * wide_error(size_ + units);
}

EvaluationCost StateWeights::cost(std::size_t inputs, std::size_t units, std::size_t steep) {
  const double states = std::exp2(static_cast<double>(inputs));
  const auto n = static_cast<double>(units);
  return {1e-5 + 1e-6 * n + states * (1.5e-9 + 6e-11 * n + 1e-8 * static_cast<double>(steep)),
          (std::min(states, 256.0) + 96 + static_cast<double>(inputs)) * 8 * n + 4e5 * thread_count()};
}

double StateWeights::block_seconds() const {
  return cost(bits(), layer_.units, steep_.size()).seconds / static_cast<double>(blocks());
}

BoundedLog log_total(const StateWeights& weights, Progress& progress) {
  constexpr std::size_t kBlocksAtOnce = 1 << 14;
  std::vector<long double> logs(std::min(weights.blocks(), kBlocksAtOnce));
  std::vector<std::unique_ptr<ScaledArray>> spaces(kMaxThreads);
  LogSum total;
  for (std::size_t first = 0; first < weights.blocks(); first += logs.size()) {
    parallel_for(logs.size(), [&](std::size_t index) {
      std::unique_ptr<ScaledArray>& space = spaces[thread_index()];
      if (!space) space = std::make_unique<ScaledArray>(weights.block_states());
      weights.fill(first + index, space->span());
      logs[index] = log_sum(space->span());
      progress.advance(weights.block_seconds());
    });
    for (const long double log : logs) total.add(log);
  }
  return {total.log(), weights.error() + kLogSumError + LogSum::error(static_cast<double>(weights.blocks()))};
}

}  // namespace beliefbench::evaluation
