#pragma once

#include <array>
#include <span>
#include <vector>

#include "evaluation/lazy/sharp_unit.hpp"
#include "evaluation/square_layer.hpp"

namespace beliefbench::evaluation {

/// Reads one square layer as copies and moves.
///
/// A unit whose weights on the other bits are zero or faint is a copy. unit_flips.hpp sorts the flips of any other into
/// moves, misfires and what is left out.
///
/// Units are independent given the state above, so there M is the product of the flips of the units that have it as a
/// source. If m units share it, their own moves keep odds.off, whose product stays, and get odds.on = 0. Each joint
/// outcome gets a move with odds.off = 1, and a share that has the errors of m odds and m products.
///
/// Outcomes of total probability d may be left out. They are then missing from `ideal`, which costs d. Their share of r
/// stays at the source, which costs 4 L d, and so does their share of a misfire, 4 l d. And `base` does not make up for
/// their part of ideal G, 2 L d. Booking 2 d as left out covers all that, since errors.hpp makes 4 d + 8 L d of it, and
/// l < 1/4.
class MoveReader {
 public:
  explicit MoveReader(const StepLimits& limits) : limits_(limits) {}

  /// Appends the step's parts to `batch`. Returns false if a row is not moderate, the layer is too blunt for the
  /// limits, or a shared source has too many outcomes.
  bool read(const Layer& layer, const RowPattern* patterns, LazyStep& step, LazyBatch& batch);

 private:
  /// Moves [first, end) of the batch, whose sources are the centre or next to it across a cheap bit.
  struct Cluster {
    NarrowState centre;
    NarrowState cheap;
    std::size_t first;
    std::size_t end;
  };

  bool read_unit(const Layer& layer, int unit, const RowPattern& pattern, StepErrors& errors, LazyBatch& batch);
  void find_shared_sources(std::span<const Move> moves);
  bool join_shared_sources(StepErrors& errors, LazyBatch& batch);
  void split_misfires_at_sources(const LazyStep& step, LazyBatch& batch) const;
  void find_near(std::size_t first_new);

  StepLimits limits_;
  std::array<RememberedOdds, SquareLayer::kMaxWidth> copies_;
  std::vector<Cluster> clusters_;
  /// The pairs of clusters in which a source of one can be a source or a misfire of the other.
  std::vector<std::array<Cluster, 2>> near_;
  /// The moves whose source is another's too, in order of source.
  std::vector<std::size_t> shared_;
};

}  // namespace beliefbench::evaluation
