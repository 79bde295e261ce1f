#pragma once

#include <optional>

#include "beliefbench/model/layer.hpp"

namespace beliefbench::evaluation {

/// A layer as the butterfly and lazy methods need it: as many units as inputs, unit j under input j, and weights of
/// moderate size without exponents.
///
/// A layer that widens gets inputs that are always 0. One that narrows gets units that copy, to be summed out
/// afterwards; its own units go under the first inputs or the last, whichever they weigh more.
class SquareLayer {
 public:
  /// The widest layer that can be made square.
  static constexpr std::size_t kMaxWidth = 31;

  /// Returns false if the layer is too wide, or has weights with exponents. Stays valid as long as `layer`.
  bool assign(const Layer& layer);

  const Layer& layer() const { return square_; }
  /// Where the original units start.
  int offset() const { return offset_; }

 private:
  LayerBuffer padded_;
  Layer square_;
  int offset_ = 0;
};

}  // namespace beliefbench::evaluation
