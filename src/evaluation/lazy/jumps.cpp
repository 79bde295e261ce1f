#include "evaluation/lazy/jumps.hpp"

#include <algorithm>

#include "evaluation/faint_weights.hpp"

namespace beliefbench::evaluation {
namespace {

using OddsPair = std::array<UnitOdds, 2>;

OddsPair then(const OddsPair& first, const OddsPair& second) {
  const auto through = [&](UnitOdds odds) {
    return UnitOdds{odds.off * second[0].off + odds.on * second[1].off,
                    odds.off * second[0].on + odds.on * second[1].on};
  };
  return {through(first[0]), through(first[1])};
}

// The weights of a unit on the bits other than its own and the flag. For the flag itself, on all the bits.
FaintWeights stray_weights(const Layer& layer, const RowPattern* patterns, std::size_t unit) {
  return FaintWeights::of(layer.row(unit), patterns[unit].nonzero & ~(1U << (layer.units - 1)));
}

// And on the flag too.
FaintWeights other_weights(const Layer& layer, const RowPattern* patterns, std::size_t unit) {
  return FaintWeights::of(layer.row(unit), patterns[unit].nonzero);
}

double worst_flip(const OddsPair& odds) {
  return std::max(odds[0].on, odds[1].off);
}

}  // namespace

bool JumpReader::may_start(const Layer& layer, const RowPattern* patterns) {
  const std::size_t flag = layer.units - 1;
  if (flag == 0 || std::abs(layer.row(flag)[flag]) > FaintWeights::kMostSize) return false;
  if (patterns[flag].common_size <= FaintWeights::kMostSize && other_weights(layer, patterns, flag).are_faint())
    return false;
  for (std::size_t unit = 0; unit < flag; ++unit) {
    if (patterns[unit].nonzero != 0 && !other_weights(layer, patterns, unit).are_faint()) return false;
  }
  return true;
}

bool JumpReader::read(const std::array<Layer, 3>& layers, const Patterns& patterns, LazyStep& step, LazyBatch& batch) {
  if (layers[1].units != layers[0].units || layers[2].units != layers[0].units) return false;
  const int flag = step.bits = static_cast<int>(layers[0].units) - 1;
  step.layers = 3;
  const FaintWeights at_gate = other_weights(layers[1], patterns[1], flag);
  const FaintWeights after = FaintWeights::of(layers[2].row(flag), patterns[2][flag].nonzero | 1U << flag);
  if (!at_gate.are_faint() || !after.are_faint() || layers[1].row(flag)[flag] < 0) return false;
  const std::span<const double> detector = layers[0].row(flag);
  const RowExtremes row = row_extremes(detector, flag, patterns[0][flag]);
  const SplitSum top = row.highest + SplitSum::of(layers[0].biases[flag]);
  double largest = row.size + std::abs(layers[0].biases[flag]);
  if (largest > kModerateRow) return false;

  // The gate is soft, so its faint weights are taken where nearly all that passes it comes from: at the source.
  long double gate_bias = layers[1].biases[flag];
  gate_bias += FaintWeights::of(layers[1].row(flag), patterns[1][flag].nonzero & patterns[0][flag].positive).sum;
  const OddsPair gate = at_gate.size == 0
                            ? gate_.at(layers[1].biases[flag], layers[1].row(flag)[flag])
                            : OddsPair{precise_odds(gate_bias), precise_odds(gate_bias + layers[1].row(flag)[flag])};
  const double passed = std::max(0.0, gate[1].on - gate[0].on) / gate[0].off;
  const UnitOdds detected = top.odds();
  Jump& jump = step.jump;
  jump = {patterns[0][flag].positive,
          0,
          {detected.off + detected.on * gate[1].off / gate[0].off, detected.on * passed},
          gate[0].on,
          flag_after_.at(after.centred(layers[2].biases[flag]), 0)[0]};

  batch.rates.resize(step.first_rate + 2 * step.bits);
  FlipRates* rates = &batch.rates[step.first_rate];
  double copy_faults = 0;
  double write_faults = 0;
  double first_faults = 0;
  double off_by = 0;
  // Inlined at both calls, so that a bit without faint weights pays nothing for them.
  const auto read_bit = [&](int bit, const std::array<FaintWeights, 3>& faint) __attribute__((always_inline)) {
    const auto alone = [&](int layer) __attribute__((always_inline))->const OddsPair& {
      if (faint[layer].size == 0) return bits_[bit][layer].at(layers[layer].biases[bit], layers[layer].row(bit)[bit]);
      const OddsPair& odds =
          bits_[bit][layer].at(faint[layer].centred(layers[layer].biases[bit]), layers[layer].row(bit)[bit]);
      off_by += worst_flip(odds) * faint[layer].spread(layers[layer].biases[bit]);
      return odds;
    };
    const OddsPair& first = alone(0);
    first_faults += worst_flip(first);
    const OddsPair before = then(first, alone(1));
    const OddsPair copied = then(before, alone(2));
    rates[bit] = {{copied[0].on, copied[1].off}};
    copy_faults += worst_flip(copied);
    // The rounding of this sum is one more error in the logit.
    const double flagged_bias = faint[2].centred(layers[2].biases[bit]) + layers[2].row(bit)[flag];
    const double own_weight = layers[2].row(bit)[bit];
    const OddsPair& flagged = bits_[bit][3].at(flagged_bias, own_weight);
    if (faint[2].size > 0)
      off_by += std::max(std::min(flagged[0].on, flagged[0].off), std::min(flagged[1].on, flagged[1].off)) *
                faint[2].spread(layers[2].biases[bit]);
    const OddsPair written = then(before, flagged);
    const bool on = flagged_bias + own_weight / 2 > 0;
    const FlipRates wrong{{on ? written[0].off : written[0].on, on ? written[1].off : written[1].on}};
    jump.destination |= static_cast<NarrowState>(on) << bit;
    rates[flag + bit] = {{wrong.from[bit_of(jump.source, bit)], 0}};
    write_faults += std::max(wrong.from[0], wrong.from[1]);
    largest = std::max(largest, std::abs(flagged_bias) + std::abs(own_weight));
  };
  for (int bit = 0; bit < flag; ++bit) {
    if ((patterns[0][bit].nonzero | patterns[1][bit].nonzero | (patterns[2][bit].nonzero & ~(1U << flag))) == 0) {
      read_bit(bit, {});
      continue;
    }
    const std::array faint{other_weights(layers[0], patterns[0], bit), other_weights(layers[1], patterns[1], bit),
                           stray_weights(layers[2], patterns[2], bit)};
    if (!faint[1].are_faint() || !faint[2].are_faint()) return false;
    read_bit(bit, faint);
  }

  const double common_misfire = (top - SplitSum::of(patterns[0][flag].common_size)).odds().on;
  double worst_misfire = 0;
  double worst_detection = 0;
  for (int bit = 0; bit < flag; ++bit) {
    const bool common = bit_of(patterns[0][flag].common, bit) == 1;
    const double detection = common ? common_misfire : (top - SplitSum::of(std::abs(detector[bit]))).odds().on;
    const double rate = passed * detection;
    worst_detection = std::max(worst_detection, detection);
    const NarrowState neighbour = jump.source ^ (1U << bit);
    batch.transfers.push_back({neighbour, neighbour, jump.destination, rate});
    worst_misfire = std::max(worst_misfire, rate);
  }

  // The detector's weight on the flag above is left out. The gate's logit is right for a flag that is on over the
  // source, and otherwise the flag is off, or a copy or the detector has erred: the three
  // terms below, in that order. 1 + 2x is at least e^x, the most that the weight left out can raise the last.
  const double own_weight = std::abs(layers[0].row(flag)[flag]);
  if (own_weight > 0)
    off_by += std::max(std::min(detected.on, detected.off), worst_detection) * FaintWeights::change_of_odds(own_weight);
  if (at_gate.size > 0)
    off_by += (gate[0].on + first_faults + (1 + 2 * own_weight) * worst_detection) *
              FaintWeights::change_of_odds(at_gate.size);
  off_by += std::min(jump.flag_after.on, jump.flag_after.off) * after.spread(layers[2].biases[flag]);
  step.errors.faults = worst_misfire + jump.false_flag + std::max(copy_faults, write_faults);
  // The difference of the gate's two probabilities is off by a share of the smaller one too, as are the miswrites by
  // the rounding of their bias.
  step.errors.left_out = off_by + exp_upper_bound(top.rounded() - row.costs[0] - row.costs[1] + 1e-6) +
                         4 * (kOddsError + kExactLogitError) * jump.false_flag + 2 * kRounding * largest * write_faults;
  step.errors.relative = 4 * (kSplitOddsError + kExactLogitError + 2 * kRounding);
  if (at_gate.size > 0)
    step.errors.relative += 4 * (32 * kRounding * at_gate.size +
                                 summed_logit_error(2, std::abs(layers[1].biases[flag]) + layers[1].row(flag)[flag]));
  return largest <= kModerateRow && jump.false_flag < 0.25;
}

}  // namespace beliefbench::evaluation
