#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/network.hpp"

namespace beliefbench::evaluation {

/// The butterfly and lazy methods look for a unit's own bit straight above it. This is the same network, with the units
/// between its inputs and its outputs in the order that puts it there.
///
/// The order is a guess from the sizes of the weights. A bad guess costs only time: under any order the kernel is the
/// same, and no weight is rounded, so nothing is added to the bound.
class RenumberedNetwork final : public Network {
 public:
  /// Whether the layer's units follow other inputs than SquareLayer would put above them.
  static bool would_help(const Layer& layer);
  static bool can_hold(const Network& network);

  /// Reads every layer once, and keeps a byte for each unit.
  explicit RenumberedNetwork(const Network& network);

  int k() const override { return network_.k(); }
  int n() const override { return network_.n(); }
  const Rbm* rbm() const override { return rbm_ ? &*rbm_ : nullptr; }
  std::size_t depth() const override { return network_.depth(); }
  std::size_t width(std::size_t level) const override { return network_.width(level); }
  void write_layers(std::size_t first, LayerBuffer& buffer) const override;

 private:
  std::vector<std::uint8_t> match_layers(std::span<std::uint8_t> flags) const;
  void order_levels(std::span<const std::uint8_t> sources, std::span<const std::uint8_t> flags);

  const Network& network_;
  std::size_t stride_;
  /// For each level and place, the unit of `network_` that stands there.
  std::vector<std::uint8_t> orders_;
  std::optional<Rbm> rbm_;
};

/// Ends a pass that met a layer which renumbering would help, so that the evaluation starts again.
struct NeedsRenumbering {};

}  // namespace beliefbench::evaluation
