// Le Roux and Bengio ask whether 2^n / n layers are the fewest at width n. They are not: about 2^N / N^2 are enough at
// width N = n + k, and counting parameters allows no lower order. This construction is this project's.
//
// It is `tree` with another move. A unit has N weights, and spends them on a logit of its own for each neighbour of one
// centre, so it moves up to N - 1 states in a layer. For k > 0 the network models the joint of (y, x).

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "constructions/builtin.hpp"
#include "constructions/joint.hpp"
#include "constructions/narrow_network.hpp"
#include "constructions/stars/star_forest.hpp"
#include "constructions/tree/forest.hpp"

namespace beliefbench::constructions {
namespace {

/// Never deeper than the proven schedule, nor than that of `tree`.
std::unique_ptr<Schedule> shortest_schedule(int width) {
  std::unique_ptr<Schedule> best = std::make_unique<StarForest>(greedy_star_forest(width));
  const auto beats_best = [&](const Count& depth) { return depth < static_cast<std::int64_t>(best->depth()); };
  if (width > 1 && beats_best(lane_forest_depth(width))) best = std::make_unique<StarForest>(lane_forest(width));
  if (beats_best(tree_floor(0, width))) {
    Forest plain = spanning_forest(tree_ground(0, width), true);
    if (plain.depth() < best->depth()) best = std::make_unique<Forest>(std::move(plain));
  }
  return best;
}

std::size_t shortest_depth(int width) {
  return shortest_schedule(width)->depth();
}

class TreeStars final : public PureConstruction {
 public:
  std::string name() const override { return "tree-stars"; }
  std::string summary() const override {
    return "as narrow as gray, with the order of depth that counting demands: a unit moves a whole star (this project)";
  }

  Blueprint blueprint(int k, int n) const override {
    const int width = k + n;
    const bool is_counted = width <= kMostCountedBits;
    const Count depth =
        is_counted ? Count(static_cast<std::int64_t>(counted_once<shortest_depth>(width))) : lane_forest_depth(width);
    Blueprint result = blueprint_of(belief_outline(k, n, depth), NetworkShape::kDeepNarrow);
    result.exact = is_counted;
    result.estimate = Blueprint::kAtMost;
    result.parameter_formula = "at most 14 (N + 1) 2^N / N + N (N + 2), where N = n + k";
    result.build_bytes = std::ldexp(5.0 * sizeof(double), width);
    // Finding the schedule.
    result.extra_seconds = std::ldexp(1e-6, width);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const int k = target.k();
    std::unique_ptr<Schedule> schedule = shortest_schedule(k + target.n());
    const Outline outline = belief_outline(k, target.n(), static_cast<std::int64_t>(schedule->depth()));
    require_affordable(name(), options, outline);
    const double w = choose_sharpness(outline, options);
    return built_from(belief_network(k, std::move(schedule), joint_mass(target), w), outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> tree_stars() {
  return std::make_shared<TreeStars>();
}

}  // namespace beliefbench::constructions
