#include "fitting/wide/layer_slopes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "evaluation/logits.hpp"
#include "fitting/wide/parts.hpp"
#include "fitting/wide/wide_kernels.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::fitting {
namespace {

using evaluation::StateFactors;

constexpr std::size_t kUnitsInTask = 8;
constexpr std::size_t kMostLows = state_count(StateFactors::kLowBits);
constexpr std::size_t kMostRows = state_count(StateFactors::kMiddleBits);

/// One unit's mass times its probability of being on, summed by the low, the middle and the top bits of h.
struct UnitSlopes {
  std::array<double, kMostLows> b{};
  std::array<double, kMostLows> columns{};
  std::array<double, kMostRows> rows{};
  std::array<double, kMaxKernelBits> bits{};
};

void write_slopes(const Layer& layer, std::size_t unit, std::span<const double> bits, double total, double* gradient) {
  std::copy_n(bits.begin(), layer.inputs, gradient + unit * layer.inputs);
  gradient[layer.weights.size() + unit] = total;
}

void sum_by_tables(const Layer& layer, const StateFactors& tables, std::span<const double> masses,
                   std::size_t first_block, std::size_t end_block, std::size_t first_unit, double* gradient) {
  const std::size_t lows = tables.lows();
  const std::size_t block_states = lows * tables.rows();
  std::vector<UnitSlopes> units(std::min(kUnitsInTask, tables.units().size() - first_unit));
  for (std::size_t index = 0; index < units.size(); ++index) {
    for (std::size_t low = 0; low < lows; ++low) units[index].b[low] = tables.low(first_unit + index, low);
  }
  static constexpr std::array<double, kMostLows> kNoMass{};
  std::vector<std::size_t> held;
  std::vector<SlopeRow> rows;
  std::array<double, kMostRows> sums{};
  for (std::size_t block = first_block; block < end_block; ++block) {
    checkpoint();
    held.clear();
    rows.clear();
    for (std::size_t row = 0; row < tables.rows(); ++row) {
      const std::span<const double> own = masses.subspan(block * block_states + row * lows, lows);
      if (std::ranges::none_of(own, [](double mass) { return mass > 0; })) continue;
      rows.push_back({own.data(), 0, &sums[held.size()]});
      held.push_back(row);
    }
    while (rows.size() % kSlopeRows != 0) rows.push_back({kNoMass.data(), 1, sums.data()});
    for (std::size_t index = 0; index < units.size() && !held.empty(); ++index) {
      UnitSlopes& unit = units[index];
      const double top = tables.top(first_unit + index, block).factor;
      for (std::size_t at = 0; at < held.size(); ++at)
        rows[at].a = std::min(top * tables.middle(first_unit + index, held[at]), kLargestA);
      sums.fill(0);
      add_slopes(rows, std::span(unit.b).first(lows), unit.columns.data());
      double total = 0;
      for (std::size_t at = 0; at < held.size(); ++at) {
        unit.rows[held[at]] += sums[at];
        total += sums[at];
      }
      for (State rest = block * block_states; rest != 0; rest &= rest - 1) unit.bits[std::countr_zero(rest)] += total;
    }
  }
  for (std::size_t index = 0; index < units.size(); ++index) {
    UnitSlopes& unit = units[index];
    for (std::size_t low = 0; low < lows; ++low) unit.columns[low] *= unit.b[low];
    add_bit_sums(std::span(unit.columns).first(lows), unit.bits.data());
    const double total = add_bit_sums(std::span(unit.rows).first(tables.rows()), &unit.bits[tables.low_bits()]);
    write_slopes(layer, tables.units()[first_unit + index], unit.bits, total, gradient);
  }
}

void sum_by_states(const Layer& layer, std::size_t unit, std::span<const double> masses, double* gradient) {
  std::array<double, kMaxKernelBits> bits{};
  double total = 0;
  for (State state = 0; state < masses.size(); ++state) {
    if (state % 65536 == 0) checkpoint();
    if (masses[state] == 0) continue;
    const long double logit = layer.biases[unit] + evaluation::weight_of_state(layer.row(unit), state);
    const double slope = masses[state] * sigmoid(static_cast<double>(logit));
    total += slope;
    for (State rest = state; rest != 0; rest &= rest - 1) bits[std::countr_zero(rest)] += slope;
  }
  write_slopes(layer, unit, bits, total, gradient);
}

}  // namespace

void add_layer_slopes(const Layer& layer, const evaluation::StateWeights& weights, std::span<const double> masses,
                      std::span<double> gradient) {
  const std::size_t blocks = weights.blocks();
  const std::size_t chunks = block_count(weights.tables().units().size(), kUnitsInTask);
  const std::size_t parts = std::clamp<std::size_t>(blocks / 8, 1, kMostParts);
  std::vector<double> sums(parts * gradient.size());
  parallel_for(parts * chunks, [&](std::size_t task) {
    const std::size_t part = task / chunks;
    sum_by_tables(layer, weights.tables(), masses, blocks * part / parts, blocks * (part + 1) / parts,
                  task % chunks * kUnitsInTask, &sums[part * gradient.size()]);
  });
  const std::vector<std::size_t>& steep = weights.steep_units();
  parallel_for(steep.size(), [&](std::size_t index) { sum_by_states(layer, steep[index], masses, sums.data()); });
  add_parts(sums, gradient);
}

}  // namespace beliefbench::fitting
