#include "constructions/shallow/shallow_network.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::constructions {
namespace {

class ShallowNetwork final : public Network {
 public:
  ShallowNetwork(int k, int n, ShallowPlan plan, double w) : k_(k), n_(n), w_(w), plan_(std::move(plan)) {
    ranks_.reserve(plan_.units.size());
    std::size_t highest_rank = 0;
    for_each_block(plan_.units, [&](std::span<HiddenUnit> block) {
      std::size_t rank = plan_.outvoted.empty() ? 0 : plan_.outvoted[block[0].block];
      for (std::size_t place = 0; place < block.size(); ++place) ranks_.push_back(static_cast<std::int32_t>(++rank));
      highest_rank = std::max(highest_rank, rank);
    });
    // Plain doubles as long as the weights, and any sum of them, stay far from overflow.
    constexpr double kMaxPlainExponent = 900;
    has_exponents_ = static_cast<double>(highest_rank) + std::max(0.0, std::log2(w)) > kMaxPlainExponent;
  }

  int k() const override { return k_; }
  int n() const override { return n_; }
  std::size_t depth() const override { return 2; }
  std::size_t width(std::size_t level) const override {
    if (level == 1) return plan_.units.size();
    return level == 0 ? k_ : n_;
  }
  bool has_exponents() const override { return has_exponents_; }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const MutableLayer layer = buffer.edit(index);
      if (first + index == 0) {
        write_gates(layer);
      } else {
        parallel_for(layer.units, [&](std::size_t unit) { write_output(layer, unit); });
      }
    }
  }

 private:
  void write_gates(const MutableLayer& layer) const {
    if (plan_.gates.size() > 0) {
      std::ranges::copy(plan_.gates.weights(), layer.weights.begin());
      std::ranges::copy(plan_.gates.biases(), layer.biases.begin());
      return;
    }
    const double gain = shallow_gain(layer.units, w_);
    const int pair_bit = k_ == 0 ? kNoPairBit : 0;
    parallel_blocks(layer.units, 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        const HiddenUnit& unit = plan_.units[index];
        layer.biases[index] = write_gate(layer.row(index), block_input(k_, unit.block, 0), pair_bit, unit.logits, gain);
      }
    });
  }

  void write_output(const MutableLayer& layer, std::size_t output) const {
    const std::span<double> row = layer.row(output);
    if (plan_.soft_bias && output == 0) {
      std::ranges::transform(plan_.units, row.begin(), &HiddenUnit::soft_weight);
      layer.biases[output] = *plan_.soft_bias;
      return;
    }
    const int bit = static_cast<int>(output) - (plan_.soft_bias ? 1 : 0);
    const std::array<double, 2> signs{-w_, w_};
    layer.biases[output] = signs[bit_of(plan_.first_code, bit)];
    for (std::size_t index = 0; index < row.size(); ++index) {
      const double weight = signs[bit_of(plan_.units[index].code, bit)];
      row[index] = has_exponents_ ? weight : std::ldexp(weight, ranks_[index]);
    }
    if (has_exponents_) std::ranges::copy(ranks_, layer.exponents.subspan(output * row.size()).begin());
  }

  int k_;
  int n_;
  double w_;
  ShallowPlan plan_;
  /// Each unit's place l, from 1, after those that its block outvotes. Its output weights have the size w 2^l, and so
  /// outvote all before it.
  std::vector<std::int32_t> ranks_;
  bool has_exponents_ = false;
};

}  // namespace

Count full_hidden_units(int k, int code_bits) {
  return Count::power_of_two(std::max(k - 1, 0)) * (Count::power_of_two(code_bits) - 1);
}

Outline shallow_outline(int k, int n, const Count& hidden) {
  return {k, std::nullopt, k, {{hidden}, {n}}};
}

Blueprint fixed_output_blueprint(int k, int n, const Count& hidden) {
  Blueprint result = blueprint_of(shallow_outline(k, n, hidden), NetworkShape::kOneHiddenLayer);
  result.free_parameters = (hidden * (k + 1)).narrow();
  result.counting_bound = CountingBound::kHiddenUnitsFixed;
  result.build_bytes = hidden.to_double() * (sizeof(HiddenUnit) + sizeof(std::int32_t));
  return result;
}

double shallow_gain(std::size_t hidden, double w) {
  // Beside output weights of 2^(2^n), so large a gain costs nothing.
  constexpr double kTotalLeak = 1e-17;
  return w + std::max(w, std::log(static_cast<double>(hidden) / kTotalLeak));
}

ShallowPlan full_plan(int k, int code_bits, State first_code) {
  ShallowPlan plan;
  plan.first_code = first_code;
  plan.units.reserve(input_blocks(k) * (state_count(code_bits) - 1));
  for (std::uint32_t block = 0; block < input_blocks(k); ++block) {
    for (std::uint32_t code = 0; code < state_count(code_bits); ++code) {
      if (code != first_code) plan.units.push_back({block, code});
    }
  }
  return plan;
}

void set_block_logits(std::span<HiddenUnit> block, State first_code, const Kernel& code_mass, double w) {
  for (int end = 0; end < (code_mass.k() == 0 ? 1 : 2); ++end) {
    set_end_logits(block, end, first_code, code_mass.row(block_input(code_mass.k(), block[0].block, end)), w);
  }
}

void set_end_logits(std::span<HiddenUnit> block, int end, State first_code, std::span<const double> mass, double w) {
  double earlier = mass[first_code];
  for (HiddenUnit& unit : block) {
    unit.logits[end] = earlier;
    earlier += mass[unit.code];
  }
  parallel_blocks(block.size(), 1 << 14, [&](std::size_t begin, std::size_t stop) {
    for (HiddenUnit& unit : block.subspan(begin, stop - begin))
      unit.logits[end] = clipped_log(mass[unit.code] / unit.logits[end], w);
  });
}

std::unique_ptr<Network> shallow_network(int k, int n, ShallowPlan plan, double w) {
  return std::make_unique<ShallowNetwork>(k, n, std::move(plan), w);
}

}  // namespace beliefbench::constructions
