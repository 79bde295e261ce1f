// The deep network that Montúfar's conclusion conjectures: about 2^(n-1) hidden layers of about n 2^(k-1) units should
// approximate every kernel. This project's has n 2^(k-1) + 1 units a layer, and needs only about 2^n / n layers.
//
// Unit 0 carries the first bit of y, which is the pair bit, and each pair of inputs has a block of n units. The first
// layer sets the active block to state 1 and leaves the others 0. Every block then runs a forest that is rooted at
// state 1 and in which state 0 is never a source, so idle blocks stay 0. The last layer takes the OR of the blocks.
// Under a budget each block's forest grows towards its own mass.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/outline.hpp"
#include "constructions/tree/forest.hpp"

namespace beliefbench::constructions {
namespace {

void require_inputs(int k) {
  if (k < 1) throw Unsupported("tree-wide needs k >= 1, not k = 0");
}

Outline wide_outline(int k, int n, const Count& forest_depth) {
  return {k, std::nullopt, k, {{Count::power_of_two(k - 1) * n + 1, forest_depth + 1}, {n}}};
}

/// A block's state has the pair bit in bit 0, and x above it.
Ground block_ground(int n) {
  return {n + 1, 0, 1, {unit_mask(1)}, 0};
}

Kernel block_target(const Kernel& target, std::size_t block) {
  const std::span<const double> rows = target.values().subspan(2 * block * target.columns(), 2 * target.columns());
  return {1, target.n(), {rows.begin(), rows.end()}};
}

struct ForestBlock {
  std::shared_ptr<const Forest> forest;
  Sharing sharing;
};

class WideNetwork final : public Network {
 public:
  WideNetwork(int k, int n, std::vector<ForestBlock> blocks, std::size_t forest_depth, double w)
      : k_(k), n_(n), w_(w), forest_depth_(forest_depth), blocks_(std::move(blocks)) {}

  int k() const override { return k_; }
  int n() const override { return n_; }
  std::size_t depth() const override { return forest_depth_ + 2; }
  std::size_t width(std::size_t level) const override {
    if (level == 0) return k_;
    return level == depth() ? n_ : first_unit(blocks_.size());
  }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const MutableLayer layer = buffer.edit(index);
      if (first + index == 0) {
        write_start(layer);
      } else if (first + index + 1 == depth()) {
        write_union(layer);
      } else {
        write_copies(layer, layer.units, w_);
        for (std::size_t block = 0; block < blocks_.size(); ++block) write_moves(layer, first + index - 1, block);
      }
    }
  }

 private:
  std::size_t first_unit(std::size_t block) const { return 1 + block * n_; }

  void write_start(const MutableLayer& layer) const {
    std::ranges::fill(layer.biases, -w_);
    write_copies(layer, 1, w_);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      const std::size_t unit = first_unit(block);
      layer.biases[unit] = write_gate(layer.row(unit), 2 * block, 0, {w_, w_}, 2 * w_);
    }
  }

  void write_moves(const MutableLayer& layer, std::size_t step, std::size_t block) const {
    std::array<double, kMaxKernelBits> local{};
    MoveBuffer buffer;
    std::size_t slot = 0;
    for (const Move& move : blocks_[block].forest->moves(step, buffer)) {
      const std::size_t unit = first_unit(block) + move.unit - 1;
      const LogitPair logits = blocks_[block].sharing.logits(step, slot++);
      layer.biases[unit] = write_move(std::span(local).first(n_ + 1), move.unit, move.source, 0, logits, w_);
      layer.row(unit)[0] = local[0];
      std::copy_n(local.begin() + 1, n_, layer.row(unit).subspan(first_unit(block)).begin());
    }
  }

  void write_union(const MutableLayer& layer) const {
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      for (std::size_t block = 0; block < blocks_.size(); ++block) {
        layer.biases[unit] = write_copy(layer.row(unit), first_unit(block) + unit, w_);
      }
    }
  }

  int k_;
  int n_;
  double w_;
  std::size_t forest_depth_;
  std::vector<ForestBlock> blocks_;
};

class TreeWide final : public PureConstruction {
 public:
  std::string name() const override { return "tree-wide"; }
  std::string summary() const override {
    return "deep feed-forward network with a block of units for each pair of inputs (this project, for Montúfar's "
           "conjecture)";
  }

  Blueprint blueprint(int k, int n) const override {
    require_inputs(k);
    Blueprint result =
        blueprint_of(wide_outline(k, n, forest_floor(Count::power_of_two(n), 1, n)), NetworkShape::kAnyWidth);
    result.exact = false;
    result.estimate = Blueprint::kAtLeast;
    result.note = kForestFloorNote;
    result.parameter_formula = "about W (W + 1) 2^n / n, where W = n 2^(k - 1) + 1";
    result.build_bytes = std::ldexp(4.0 * sizeof(double), k + n);
    // One fault can wake any idle block, which then runs its own forest.
    if (k > 1) result.extra_seconds = std::ldexp(4e-8, 2 * (k + n)) * result.closed_form->layers.to_double();
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    require_inputs(target.k());
    const Sizing sizing = [&](std::size_t depth) { return wide_outline(target.k(), target.n(), depth); };
    const Ground ground = block_ground(target.n());
    const auto spanning = std::make_shared<const Forest>(spanning_forest(ground, false));
    const std::size_t most = affordable_steps(name(), options, 0, spanning->depth(), sizing);
    const double w = choose_sharpness(sizing(spanning->depth()), options);
    std::vector<ForestBlock> blocks;
    std::size_t depth = 0;
    for (std::size_t block = 0; block < input_blocks(target.k()); ++block) {
      const Kernel rows = block_target(target, block);
      const auto forest = most == spanning->depth()
                              ? spanning
                              : std::make_shared<const Forest>(forest_towards_mass(ground, rows, most));
      std::vector<double> mass = joint_mass_on(rows, reached_states(*forest));
      blocks.push_back({forest, Sharing(*forest, mass, w)});
      depth = std::max(depth, forest->depth());
    }
    return built_from(std::make_unique<WideNetwork>(target.k(), target.n(), std::move(blocks), depth, w), sizing(depth),
                      w);
  }
};

}  // namespace

std::shared_ptr<const Construction> tree_wide() {
  return std::make_shared<TreeWide>();
}

}  // namespace beliefbench::constructions
