#include "evaluation/wide/factor_tables.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <numbers>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr double kPastSaturation = 50;
// A is then at most e^(320 + 50 + 320), which is under 2^kMostProductBits.
constexpr double kWidestRange = 320;
constexpr double kMostProductBits = 1000;

std::span<const double> bits_of_row(std::span<const double> row, std::size_t first, std::size_t count) {
  first = std::min(first, row.size());
  return row.subspan(first, std::min(count, row.size() - first));
}

double half_range(std::span<const double> weights) {
  double size = 0;
  for (const double weight : weights) size += std::abs(weight);
  return size / 2;
}

long double half_sum(std::span<const double> weights) {
  long double sum = 0;
  for (const double weight : weights) sum += weight;
  return sum / 2;
}

// table[s] = exp(sign * the sum over j of weights[j] (s_j - 1/2)), where missing weights are 0.
void fill_centred_table(std::span<const double> weights, double sign, std::span<double> table) {
  table[0] = exp_of_long(-sign * half_sum(weights));
  for (std::size_t bit = 0, size = 1; size < table.size(); ++bit, size *= 2) {
    const double factor = bit < weights.size() ? std::exp(sign * weights[bit]) : 1;
    for (std::size_t state = 0; state < size; ++state) table[size + state] = table[state] * factor;
  }
}

}  // namespace

bool StateFactors::suits(const Layer& layer, std::size_t unit) {
  return half_range(bits_of_row(layer.row(unit), 0, kLowBits + kMiddleBits)) <= kWidestRange;
}

StateFactors::StateFactors(const Layer& layer, std::vector<std::size_t> units)
    : layer_(layer),
      units_(std::move(units)),
      low_bits_(std::clamp<std::size_t>(layer.inputs, 6, kLowBits + 2) - 2),
      middle_bits_(std::clamp(layer.inputs, low_bits_ + 2, low_bits_ + kMiddleBits) - low_bits_),
      ranges_(units_.size()),
      low_(hwy::AllocateAligned<double>(1 + lows() * units_.size())),
      middle_(rows() * units_.size()),
      middle_logs_(rows()) {
  if (!low_) throw std::bad_alloc();
  parallel_blocks(units_.size(), 64, [&](std::size_t begin, std::size_t end) {
    std::array<double, state_count(kLowBits)> table{};
    for (std::size_t index = begin; index < end; ++index) {
      const auto low = bits_of_row(layer.row(units_[index]), 0, low_bits_);
      const auto middle = bits_of_row(layer.row(units_[index]), low_bits_, middle_bits_);
      ranges_[index] = {layer.biases[units_[index]] + half_sum(low) + half_sum(middle), half_range(low),
                        half_range(middle)};
      fill_centred_table(low, 1, std::span(table).first(lows()));
      for (std::size_t state = 0; state < lows(); state += kPanel)
        std::copy_n(&table[state], kPanel, low_.get() + place(index, state, kPanel));
      fill_centred_table(middle, -1, std::span(table).first(rows()));
      for (std::size_t row = 0; row < rows(); row += kGroup)
        std::copy_n(&table[row], kGroup, &middle_[place(index, row, kGroup)]);
    }
  });
  for (std::size_t bit = 0; bit < middle_bits_ && low_bits_ + bit < layer.inputs; ++bit) {
    long double sum = 0;
    for (const std::size_t unit : units_) sum += layer.row(unit)[low_bits_ + bit];
    for (std::size_t row = 0; row < rows(); ++row) middle_logs_[row] += ((row >> bit) & 1U) != 0 ? sum / 2 : -sum / 2;
  }
}

StateFactors::Top StateFactors::top(std::size_t index, std::size_t block) const {
  const Range& range = ranges_[index];
  const auto weights = bits_of_row(layer_.row(units_[index]), low_bits_ + middle_bits_, layer_.inputs);
  const long double saturated = range.low + range.middle + kPastSaturation;
  const long double log = std::max(range.centre + weight_of_state(weights, block), -saturated);
  const long double moved = std::min(log, saturated);
  const auto rounded = static_cast<double>(moved);
  return {exp_of_long(-moved), log, std::max(range.middle - rounded, range.low) * std::numbers::log2e + 1,
          std::clamp(range.middle + rounded, 0.0, range.low) * std::numbers::log2e};
}

void StateFactors::fill(std::size_t block, ScaledSpan products, std::span<long double> row_logs) const {
  std::ranges::fill(products.mantissas, 1);
  std::ranges::fill(products.exponents, 0);
  long double top_logs = 0;
  std::vector<double> tops;
  std::vector<std::uint32_t> stops;
  // Chunks of one size, since a short one costs nearly as much in loads and stores as a long one.
  const std::size_t chunk = block_count(units_.size(), block_count(units_.size() + 1, kUnitsInChunk));
  for (std::size_t first = 0; first < units_.size(); first += chunk) {
    const auto count = static_cast<std::uint32_t>(std::min(chunk, units_.size() - first));
    tops.clear();
    stops.clear();
    double most = 0;
    double least = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      const Top unit = top(first + index, block);
      tops.push_back(unit.factor);
      top_logs += unit.log;
      most += unit.most_bits;
      least += unit.least_bits;
      if (std::max(most, least) <= kMostProductBits) continue;
      stops.push_back(index);
      most = unit.most_bits;
      least = unit.least_bits;
    }
    stops.push_back(count);
    multiply_factors(
        {low_.get() + first * kPanel, &middle_[first * kGroup], units_.size(), lows(), rows(), tops, stops}, products);
  }
  for (std::size_t row = 0; row < rows(); ++row) row_logs[row] = top_logs + middle_logs_[row];
}

}  // namespace beliefbench::evaluation
