#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "beliefbench/numerics/count.hpp"
#include "constructions/schedule.hpp"
#include "constructions/stars/star.hpp"

namespace beliefbench::constructions {

/// A schedule in which each unit of each layer has a star, and moves all its leaves. The unit's own bit, as a leaf,
/// stands for the centre: alone it makes a plain move.
class StarForest final : public Schedule {
 public:
  StarForest(int width, std::vector<State> roots) : width_(width), roots_(std::move(roots)) {}

  /// Its stars have no leaves yet, and may be set until the next layer is added.
  std::span<Star> add_layer();

  int width() const override { return width_; }
  int pair_bit() const override { return kNoPairBit; }
  std::vector<State> roots() const override { return roots_; }
  std::size_t depth() const override { return stars_.size() / width_; }
  std::size_t max_moves() const override { return static_cast<std::size_t>(width_) * width_; }
  std::span<const Move> moves(std::size_t layer, MoveBuffer& buffer) const override;
  std::optional<State> centre(std::size_t layer, int unit) const override;

 private:
  int width_;
  std::vector<State> roots_;
  std::vector<Star> stars_;
};

/// In each layer each unit in turn takes the star with the most leaves that it knows of, or else a plain move.
StarForest greedy_star_forest(int width);

/// The schedule whose depth is proven, for a width of 2 or more: docs/narrow-networks.md has it step by step.
StarForest lane_forest(int width);
Count lane_forest_depth(int width);

}  // namespace beliefbench::constructions
