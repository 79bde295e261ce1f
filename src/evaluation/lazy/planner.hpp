#pragma once

#include <array>
#include <functional>

#include "beliefbench/model/network.hpp"
#include "evaluation/lazy/jumps.hpp"
#include "evaluation/lazy/moves.hpp"

namespace beliefbench::evaluation {

/// Turns layers into lazy steps. It needs nothing from the layers before, so ranges can be planned side by side.
class LazyPlanner {
 public:
  /// By default a layer drops about as much as it rounds, and few are too blunt.
  explicit LazyPlanner(const StepLimits& limits = {1e-15, 1e-2, 1}) : moves_(limits) {}

  /// Plans the steps that start in layers [first, end), passing over layers that change width or are not sharp.
  void plan(const Network& network, std::size_t first, std::size_t end, LazyBatch& batch);

  /// Plans one square layer of copies and moves as the only step of `batch`, if it is one.
  bool plan_layer(const Layer& layer, LazyBatch& batch);

 private:
  using Patterns = std::array<RowPattern, SquareLayer::kMaxWidth>;

  bool scan(std::size_t index, Patterns& patterns, Layer& layer);
  std::size_t plan_step(std::size_t index, std::size_t first_layer, LazyBatch& batch);

  LayerBuffer buffer_;
  SquareLayer square_;
  std::array<Patterns, 3> patterns_{};
  MoveReader moves_;
  JumpReader jumps_;
};

/// Hands consecutive steps from layer `first` on to `consume`, until it returns false or a layer has no step before
/// `end`. Returns the first layer that was not consumed. One thread consumes while the others plan ahead. A step
/// that is refused is offered once more, after the planning, when `consume` has all threads to itself.
std::size_t for_each_lazy_step(const Network& network, std::size_t first, std::size_t end, const StepLimits& limits,
                               const std::function<bool(const LazyStep&, const LazyBatch&)>& consume);

}  // namespace beliefbench::evaluation
