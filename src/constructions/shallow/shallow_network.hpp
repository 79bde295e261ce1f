#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "constructions/outline.hpp"
#include "constructions/units.hpp"

/// What Montúfar's two networks share. The hidden layer has a block of units for each pair of inputs 2i and 2i + 1, and
/// the other blocks stay off (Proposition 11). The output spells the code of the block's last unit that is on (Lemma
/// 13).
namespace beliefbench::constructions {

struct HiddenUnit {
  std::uint32_t block = 0;
  /// The output while this is the last unit on.
  std::uint32_t code = 0;
  /// On the block's two inputs.
  LogitPair logits{};
  /// Its weight on output bit 0, if that is soft.
  double soft_weight = 0;
};

struct ShallowPlan {
  /// Block by block.
  std::vector<HiddenUnit> units;
  /// The output while no unit is on.
  State first_code = 0;
  /// If present, output bit 0 is soft, with this bias, and the codes spell the bits above it.
  std::optional<double> soft_bias;
  /// For blocks that are not those of the pairs: the hidden layer, and how many units each block must outvote.
  LayerBuffer gates = {};
  std::vector<std::size_t> outvoted = {};
};

constexpr std::size_t input_blocks(int k) {
  return k == 0 ? 1 : state_count(k - 1);
}

/// The two inputs of a block. At k = 0 both are the only one.
constexpr State block_input(int k, std::size_t block, int end) {
  return k == 0 ? 0 : 2 * block + end;
}

/// The hidden units that give every block all codes of some bits.
Count full_hidden_units(int k, int code_bits);
Outline shallow_outline(int k, int n, const Count& hidden);
/// Only the hidden layer's parameters are free.
Blueprint fixed_output_blueprint(int k, int n, const Count& hidden);
/// What a hidden unit's logit loses at another block's inputs.
double shallow_gain(std::size_t hidden, double w);

/// Calls body(units) for the units of each block that has any.
template <class Body>
void for_each_block(std::span<HiddenUnit> units, Body&& body) {
  while (!units.empty()) {
    std::size_t size = 1;
    while (size < units.size() && units[size].block == units[0].block) ++size;
    body(units.first(size));
    units = units.subspan(size);
  }
}

/// Every code but `first_code` in every block, in their natural order.
ShallowPlan full_plan(int k, int code_bits, State first_code = 0);

/// Sets the logits of one block so that its codes come out in proportion to `code_mass`: a unit's odds are its own mass
/// against that of the codes before it (Proposition 14).
void set_block_logits(std::span<HiddenUnit> block, State first_code, const Kernel& code_mass, double w);
/// The same for one input, whose logits go to that `end` of each unit's pair.
void set_end_logits(std::span<HiddenUnit> block, int end, State first_code, std::span<const double> mass, double w);

std::unique_ptr<Network> shallow_network(int k, int n, ShallowPlan plan, double w);

}  // namespace beliefbench::constructions
