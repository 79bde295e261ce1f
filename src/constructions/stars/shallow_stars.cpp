// Montúfar's Theorem 6 gives a block of 2^n - 1 hidden units to each pair of inputs, which is (k + 1) / 2 times his
// Proposition 5. This construction is this project's, and needs under 3 times that bound.
//
// A block of star gates serves all the neighbours of a centre, and the stars round a Hamming code cover all inputs but
// their centres. There every unit of the block is on. So the centres are covered again, a level up, by blocks that
// outvote it, and whose first code is its last. The output layer does not depend on the target.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "constructions/builtin.hpp"
#include "constructions/shallow/shallow_network.hpp"
#include "constructions/stars/hamming_code.hpp"

namespace beliefbench::constructions {
namespace {

/// The length of the Hamming code with which to cover a cube, or 0 where pairs need no more blocks.
int code_length(int bits) {
  return bits <= 3 ? 0 : static_cast<int>(std::bit_floor(bits + 1U)) - 1;
}

Count star_hidden_units(int k, int n) {
  Count blocks = 0;
  Count cubes = 1;
  for (int length = code_length(k); length > 0; length = code_length(k)) {
    cubes = cubes * Count::power_of_two(length) / (length + 1);
    k -= length;
    blocks = blocks + cubes * Count::power_of_two(k);
  }
  return blocks * (Count::power_of_two(n) - 1) + cubes * full_hidden_units(k, n);
}

struct InputBlock {
  /// The centre of a star, or else the lower end of a pair.
  State input;
  int level;
  int first_bit;
  /// A star's lie across the bits from `first_bit` on. A pair has none, and that is its pair bit if it is under k.
  int leaves;
};

std::vector<InputBlock> cover_inputs(int k) {
  std::vector<InputBlock> blocks;
  // What is left to cover: a cube of the bits from `first` on, over each of these.
  std::vector<State> corners{0};
  for (int level = 0, first = 0;; ++level) {
    const int length = code_length(k - first);
    std::vector<State> centres;
    for (const State word : hamming_code(length)) {
      for (const State corner : corners) centres.push_back(corner | word << first);
    }
    const State stride = state_count(first + std::max(length, 1));
    for (State rest = 0; rest < state_count(k); rest += stride) {
      for (const State centre : centres) blocks.push_back({centre | rest, level, first, length});
    }
    if (length == 0) return blocks;
    corners = std::move(centres);
    first += length;
  }
}

/// Sets the codes of a block's units, and writes their rows of the hidden layer.
void write_block(const InputBlock& block, std::uint32_t number, const Kernel& target, double w,
                 std::span<HiddenUnit> units, const MutableLayer& gates) {
  const std::size_t first_row = number * units.size();
  // Odd levels count down, so that a level starts with the code on which the one below ends.
  const auto first_code = static_cast<std::uint32_t>(block.level % 2 == 0 ? 0 : units.size());
  for (std::uint32_t place = 1; place <= units.size(); ++place) units[place - 1] = {number, place ^ first_code};
  const double gain = shallow_gain(gates.units, w);
  if (block.leaves == 0) {
    const int pair_bit = block.first_bit < target.k() ? block.first_bit : kNoPairBit;
    set_end_logits(units, 0, first_code, target.row(block.input), w);
    if (pair_bit != kNoPairBit) set_end_logits(units, 1, first_code, target.row(block.input | unit_mask(pair_bit)), w);
    for (std::size_t row = first_row; const HiddenUnit& unit : units) {
      gates.biases[row] = write_gate(gates.row(row), block.input, pair_bit, unit.logits, gain);
      ++row;
    }
    return;
  }
  std::ranges::fill(gates.weights.subspan(first_row * gates.inputs, units.size() * gates.inputs), w - gain);
  for (int leaf = block.first_bit; leaf < block.first_bit + block.leaves; ++leaf) {
    set_end_logits(units, 0, first_code, target.row(block.input ^ unit_mask(leaf)), w);
    for (std::size_t row = first_row; const HiddenUnit& unit : units) gates.row(row++)[leaf] = unit.logits[0];
  }
  for (std::size_t row = first_row; row < first_row + units.size(); ++row)
    gates.biases[row] = write_star_gate(gates.row(row), block.input, gain + w);
}

class ShallowStars final : public PureConstruction {
 public:
  std::string name() const override { return "shallow-stars"; }
  std::string summary() const override {
    return "one hidden layer under fixed output weights, with a block for each star of inputs (this project)";
  }

  Blueprint blueprint(int k, int n) const override {
    const Count hidden = star_hidden_units(k, n);
    Blueprint result = fixed_output_blueprint(k, n, hidden);
    result.parameter_formula = "(n + k + 1) b (2^n - 1) + n, for b < 3 2^k / (k + 1) blocks";
    result.build_bytes += hidden.to_double() * (k + 1) * sizeof(double);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const int k = target.k();
    const Outline outline = shallow_outline(k, target.n(), star_hidden_units(k, target.n()));
    require_affordable(name(), options, outline);
    const double w = choose_sharpness(outline, options);
    const std::vector<InputBlock> blocks = cover_inputs(k);
    const std::size_t size = target.columns() - 1;
    ShallowPlan plan;
    plan.units.resize(blocks.size() * size);
    plan.gates.reset(std::array{static_cast<std::size_t>(k), plan.units.size()}, false);
    for (const InputBlock& block : blocks) plan.outvoted.push_back(block.level * size);
    parallel_for(blocks.size(), [&](std::size_t number) {
      write_block(blocks[number], static_cast<std::uint32_t>(number), target, w,
                  std::span(plan.units).subspan(number * size, size), plan.gates.edit(0));
    });
    const auto free_parameters = static_cast<std::int64_t>(plan.units.size()) * (k + 1);
    return {shallow_network(k, target.n(), std::move(plan), w), w, free_parameters};
  }
};

}  // namespace

std::shared_ptr<const Construction> shallow_stars() {
  return std::make_shared<ShallowStars>();
}

}  // namespace beliefbench::constructions
