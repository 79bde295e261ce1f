#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/numerics/count.hpp"
#include "constructions/schedule.hpp"

namespace beliefbench::constructions {

inline constexpr const char* kForestFloorNote =
    "the closed form is the floor for this kind of move; a built network may be a layer or two deeper";

/// Where a forest starts, and how it may grow.
struct Ground {
  int width = 0;
  int pair_bit = 0;
  /// The units below it never move.
  int first_moving = 0;
  std::vector<State> roots;
  /// A state that may be reached, but is never a source.
  std::optional<State> barren = std::nullopt;

  std::vector<int> moving_units() const;
};

/// A schedule that is written down move by move.
class Forest final : public Schedule {
 public:
  explicit Forest(Ground ground) : ground_(std::move(ground)), units_(ground_.moving_units()) {}

  void add_layer(std::span<const Move> moves);

  int width() const override { return ground_.width; }
  int pair_bit() const override { return ground_.pair_bit; }
  std::vector<State> roots() const override { return ground_.roots; }
  std::size_t depth() const override { return depth_; }
  std::size_t max_moves() const override { return units_.size(); }
  /// Past the depth there are none.
  std::span<const Move> moves(std::size_t layer, MoveBuffer& buffer) const override;

 private:
  Ground ground_;
  std::vector<int> units_;
  std::size_t depth_ = 0;
  /// For each layer and moving unit, the source of its move if it has one.
  std::vector<std::uint32_t> sources_;
};

/// The fewest layers in which `roots` edges can become `edges`: a layer adds at most one for each moving unit, and one
/// for each edge already there.
Count forest_floor(const Count& edges, Count roots, int moving_units);

/// Those of `tree`: at k = 0 the edges of an RBM with n hidden units are the roots, and otherwise the states with x =
/// 0.
Ground tree_ground(int k, int n);
Count tree_floor(int k, int n);

/// Reaches every state, whatever the target. In each layer each moving unit in turn takes the oldest state that is not
/// yet a source in this layer and whose neighbour is new. If that ends above the floor, a few seeded orders of turns
/// are tried; with `free_roots`, as many roots are also drawn anew.
Forest spanning_forest(const Ground& ground, bool free_roots);

/// At most `depth` layers, grown towards the mass of a target, over its joint states. It stops when it holds all the
/// mass, and a shorter one is the start of a longer one.
Forest forest_towards_mass(const Ground& ground, const Kernel& target, std::size_t depth);

}  // namespace beliefbench::constructions
