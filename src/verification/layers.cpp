// Le Roux and Bengio's sections 3.1 to 3.4, up to Theorem 2. Units get the weights that the paper prints, and then
// those that the constructions use.

#include <fmt/format.h>

#include <bit>

#include "beliefbench/numerics/sigmoid.hpp"
#include "constructions/units.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {
namespace {

using constructions::kNoPairBit;
using constructions::LogitPair;

constexpr int kLargestUnit = 6;
constexpr std::array<double, 3> kFlipLogits{-2.5, 0.3, 4};

/// The error of a last unit that should copy, but flip at `source` and at its twin across the pair bit.
double flip_error(std::span<const double> row, double bias, State source, int pair_bit, const LogitPair& logits) {
  const int last = static_cast<int>(row.size()) - 1;
  const State twin = constructions::twin_mask(pair_bit);
  return unit_error(row, bias, [&](State above) {
    const double flip = (above | twin) == (source | twin) ? sigmoid(logits[(above & twin) != 0 ? 1 : 0]) : 0;
    return bit_of(above, last) == 1 ? 1 - flip : flip;
  });
}

double built_flip_error(int n, State source, int pair_bit, const LogitPair& logits, double w) {
  std::vector<double> row(n);
  const double bias = constructions::write_move(row, n - 1, source, pair_bit, logits, w);
  return flip_error(row, bias, source, pair_bit, logits);
}

/// The paper's row: `gain` where the source is on, its negative where it is off, and n |gain| on the unit's own bit.
std::vector<double> printed_row(int n, State source, double gain) {
  std::vector<double> row(n);
  for (int bit = 0; bit < n; ++bit) row[bit] = bit_of(source, bit) == 1 ? gain : -gain;
  row.back() = n * std::abs(gain);
  return row;
}

/// Calls body(n, the bits of a source but its last, logit).
template <class Body>
void for_each_source(Body&& body) {
  for (int n = 2; n <= kLargestUnit; ++n) {
    for (State rest = 0; rest < state_count(n - 1); ++rest) {
      for (const double logit : kFlipLogits) body(n, rest, logit);
    }
  }
}

Evidence check_flip_up(const Trial& trial) {
  Worst worst;
  for_each_source([&](int n, State source, double logit) {
    const double gain = trial.w() + std::abs(logit);
    worst.note(
        flip_error(printed_row(n, source, gain), logit - std::popcount(source) * gain, source, kNoPairBit, {logit}));
    worst.note(built_flip_error(n, source, kNoPairBit, {logit}, trial.w()));
  });
  return by_error(worst, "n = 2..6, every source");
}

Evidence check_flip_down(const Trial& trial) {
  Worst printed;
  Worst negated;
  Worst amended;
  for_each_source([&](int n, State rest, double logit) {
    const State source = rest | unit_mask(n - 1);
    const double gain = trial.w() + std::abs(logit);
    const std::vector<double> row = printed_row(n, source, -gain);
    const double bias = (std::popcount(rest) - n) * gain + logit;
    printed.note(flip_error(row, bias, source, kNoPairBit, {logit}));
    negated.note(flip_error(row, bias, source, kNoPairBit, {-logit}));
    amended.note(built_flip_error(n, source, kNoPairBit, {logit}, trial.w()));
  });
  Evidence evidence = by_error(amended, "n = 2..6, every source");
  evidence.verdict = verdict_if(amended.small() && negated.small() && !printed.small(), Verdict::kCorrected);
  evidence.witness =
      fmt::format("the printed weights miss sigma(p) by up to {:.3g}, and sigma(-p) by {:.2g}; the bias needs -p for p",
                  printed.value(), negated.value());
  return evidence;
}

Evidence check_paired_flip(const Trial& trial) {
  Worst worst;
  for_each_source([&](int n, State source, double logit) {
    if (bit_of(source, 0) == 1) return;
    for (const double twin_logit : kFlipLogits) {
      const LogitPair logits{logit, twin_logit};
      const double gain = trial.w() + std::max(std::abs(logit), std::abs(twin_logit));
      std::vector<double> row = printed_row(n, source, gain);
      row[0] = twin_logit - logit;
      worst.note(flip_error(row, logit - std::popcount(source) * gain, source, 0, logits));
      worst.note(built_flip_error(n, source, 0, logits, trial.w()));
      worst.note(built_flip_error(n, source | unit_mask(n - 1), 0, logits, trial.w()));
    }
  });
  return by_error(worst, "n = 2..6, every source");
}

Evidence check_three_layer_transfer(const Trial& trial) {
  return trial.universality(
      "sutskever-hinton", {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}, {0, 6}}, "n = 1..6",
      [](int, int n, const NetworkSize& size) { return size.layers <= 3 << n && size.max_width == n + 1; });
}

Evidence check_single_sequence(const Trial& trial) {
  return trial.universality(
      "gray-single", {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}, {0, 6}}, "n = 1..6",
      [](int, int n, const NetworkSize& size) { return size.layers == (1 << n) + 1 && size.max_width == n; });
}

}  // namespace

std::vector<Claim> layer_claims() {
  return {
      {"Section 3.1", "3 2^n layers of width n + 1 are universal", check_three_layer_transfer},
      {"Theorem 1", "a unit can flip from 0 to 1 at one state only", check_flip_up},
      {"After Theorem 1", "the mirrored weights flip from 1 to 0 with sigma(p)", check_flip_down, Verdict::kCorrected},
      {"Section 3.4", "2^n + 1 layers of width n are universal", check_single_sequence},
      {"Theorem 2", "a unit can flip at two neighbouring states only", check_paired_flip},
  };
}

}  // namespace beliefbench::verification
