// Le Roux and Bengio guess that their depth can be halved, as only half of their units move. Montúfar and Ay (2011)
// confirmed it with 2^(n-1) / (n - b) layers, b near log n. This construction is this project's, and has b = 1.
//
// Their Lemma 1 holds for any spanning forest of the cube, not only for Gray codes, and their Theorem 2 lets each unit
// move one edge. So here every unit but the pair bit moves in nearly every layer (forest.hpp).
//
// At k = 0 an RBM with n hidden units gives n + 1 root edges, and there are about 2^(n-1) / (n - 1) layers. For k > 0
// the network is feed-forward, with about 2^(k-1) (2^n - 1) / n layers: its state is (y, x), the roots are x = 0, the
// pair bit is the first of y, and only bits of x move. Under a budget the forest grows towards the mass instead.

#include <algorithm>
#include <cmath>
#include <utility>

#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/joint.hpp"
#include "constructions/narrow_network.hpp"
#include "constructions/tree/forest.hpp"

namespace beliefbench::constructions {
namespace {

Outline tree_outline(int k, int n, const Count& depth) {
  return k == 0 ? belief_outline(k, n, depth) : feed_forward_outline(k, n, depth);
}

/// The RBM may start anywhere, so it starts on the heaviest edges, along the bit whose ends are most alike in mass.
Ground ground_on_mass(const Kernel& target) {
  Ground ground = tree_ground(target.k(), target.n());
  if (target.k() > 0) return ground;
  std::vector<double> overlaps(target.n());
  for (int unit = 0; unit < target.n(); ++unit) {
    for (State x = 0; x < target.columns(); ++x)
      overlaps[unit] += std::min(target(0, x), target(0, x ^ unit_mask(unit)));
  }
  ground.pair_bit = static_cast<int>(heaviest(overlaps, 1).front());
  ground.roots = heaviest_joint_states(target, ground.roots.size(), ground.pair_bit);
  return ground;
}

class Tree final : public PureConstruction {
 public:
  std::string name() const override { return "tree"; }
  std::string summary() const override {
    return "as narrow as gray and about half as deep, along a spanning forest (this project)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = blueprint_of(tree_outline(k, n, tree_floor(k, n)), NetworkShape::kDeepNarrow);
    result.exact = false;
    result.estimate = Blueprint::kAtLeast;
    result.note = kForestFloorNote;
    result.parameter_formula =
        k == 0 ? "about n (n + 1) 2^(n - 1) / (n - 1)" : "about N (N + 1) 2^(k - 1) (2^n - 1) / n, where N = n + k";
    result.build_bytes = std::ldexp(2.5 * sizeof(double), k + n);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const int k = target.k();
    const Sizing sizing = [&](std::size_t depth) { return tree_outline(k, target.n(), depth); };
    auto forest = std::make_unique<Forest>(spanning_forest(tree_ground(k, target.n()), k == 0));
    const std::size_t all = forest->depth();
    const std::size_t least = k == 0 ? 0 : 1;
    const std::size_t depth = affordable_steps(name(), options, least, all, sizing);
    const double w = choose_sharpness(sizing(all), options);
    if (depth < all) *forest = forest_towards_mass(ground_on_mass(target), target, depth);
    if (forest->depth() < least) forest->add_layer({});
    std::vector<double> mass = depth == all ? joint_mass(target) : joint_mass_on(target, reached_states(*forest));
    const Outline outline = sizing(forest->depth());
    const auto assemble = k == 0 ? belief_network : feed_forward_network;
    return built_from(assemble(k, std::move(forest), std::move(mass), w), outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> tree() {
  return std::make_shared<Tree>();
}

}  // namespace beliefbench::constructions
