#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fitting/shape.hpp"

namespace beliefbench::fitting {

/// Coordinates for a search, in which a unit's inputs count as -1 and +1. With inputs of 0 and 1, a change of one
/// weight also shifts its unit's mean logit, and descents that must undo this with the bias more often end in poor
/// optima.
///
/// Both maps are linear and work in place, on vectors laid out as Shape says.
class Centring {
 public:
  /// Leaves every coordinate as it is.
  Centring() = default;
  explicit Centring(const Shape& shape);

  /// From a point in these coordinates to the network's weights and biases.
  void to_parameters(std::span<double> point) const;
  /// From a gradient by the weights and biases to one by these coordinates.
  void pull_back(std::span<double> gradient) const;

 private:
  /// Weights with a row for each unit, and then the units' biases. Those of an RBM's inputs follow.
  struct Block {
    std::size_t offset;
    std::size_t units;
    std::size_t inputs;
    bool is_rbm;
  };

  /// Calls visit(weight, bias, bias of the input or null) for every weight.
  template <class Visit>
  void for_each_weight(std::span<double> values, Visit visit) const;

  std::vector<Block> blocks_;
};

}  // namespace beliefbench::fitting
