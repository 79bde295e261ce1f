#include "fitting/split_logits.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "fitting/product_table.hpp"

namespace beliefbench::fitting {

SplitLogits::SplitLogits(int inputs, std::size_t units, int lane_bits)
    : inputs_(inputs),
      units_(units),
      lane_bits_(lane_bits),
      low_inputs_(std::min(inputs, lane_bits)),
      peaks_(units),
      lane_odds_(units * lanes(), 1.0),
      spreads_(units),
      lane_slopes_(units * lanes()),
      gradient_(parameter_count()) {}

void SplitLogits::set(std::span<const double> parameters) {
  parameters_ = parameters;
  for (std::size_t unit = 0; unit < units_; ++unit) {
    double* table = &lane_odds_[unit * lanes()];
    table[0] = 1;
    peaks_[unit] = 0;
    spreads_[unit] = 0;
    for (int input = 0; input < low_inputs_; ++input) {
      const double weight = parameters[unit * inputs_ + input];
      const double ratio = std::exp(-std::abs(weight));
      add_highest_bit(table, state_count(input), weight > 0 ? UnitOdds{ratio, 1} : UnitOdds{1, ratio});
      peaks_[unit] += std::max(weight, 0.0);
      spreads_[unit] += std::abs(weight);
    }
  }
}

double SplitLogits::sum_at(std::size_t unit, State state) const {
  double sum = parameters_[units_ * inputs_ + unit];
  for (; state != 0; state &= state - 1) sum += parameters_[unit * inputs_ + std::countr_zero(state)];
  return sum;
}

ScaledOdds SplitLogits::odds(std::size_t unit, std::size_t block) const {
  const double largest = sum_at(unit, block << lane_bits_) + peaks_[unit];
  const double ratio = std::exp(-std::abs(largest));
  const double* table = &lane_odds_[unit * lanes()];
  return largest > 0 ? ScaledOdds{table, ratio, 1, largest} : ScaledOdds{table, 1, ratio, 0};
}

double SplitLogits::logit(std::size_t unit, std::size_t block, std::size_t lane) const {
  return sum_at(unit, ((block << lane_bits_) + lane) & (state_count(inputs_) - 1));
}

void SplitLogits::clear_slopes() {
  std::fill(lane_slopes_.begin(), lane_slopes_.end(), 0.0);
  std::fill(gradient_.begin(), gradient_.end(), 0.0);
}

void SplitLogits::add_block_slope(std::size_t unit, std::size_t block, double slope) {
  gradient_[units_ * inputs_ + unit] += slope;
  for (State state = block << lane_bits_; state != 0; state &= state - 1) {
    gradient_[unit * inputs_ + std::countr_zero(state)] += slope;
  }
}

void SplitLogits::write_gradient(std::span<double> gradient) {
  for (std::size_t unit = 0; unit < units_; ++unit) {
    for (int input = low_inputs_ - 1; input >= 0; --input) {
      gradient_[unit * inputs_ + input] = sum_out_highest_bit(lane_slopes(unit), state_count(input));
    }
  }
  std::copy(gradient_.begin(), gradient_.end(), gradient.begin());
}

}  // namespace beliefbench::fitting
