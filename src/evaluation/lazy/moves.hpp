#pragma once

#include <array>
#include <vector>

#include "evaluation/lazy/sharp_unit.hpp"
#include "evaluation/square_layer.hpp"

namespace beliefbench::evaluation {

/// Reads one square layer as copies and moves.
///
/// A unit whose weights on the other bits are zero or faint is a copy. Any other is most likely to flip at one state,
/// its centre, and each other bit that differs from the centre takes its cost, the size of its weight, off the logit of
/// a flip. A bit is cheap if it costs clearly less than the dearest, or leaves a flip too likely to be a fault.
///
///     bits that differ from the centre      the flip is
///     none, or one cheap                    a move: the state is a source
///     a source's and one dear; two cheap    a misfire, or left out if it is negligible
///     two dear; any three                   left out: at most what the least such costs leave of the logit
///
/// A plain move has no cheap bit, twins have one, and a star has one for each leaf. From the other value of the unit's
/// own bit, the likeliest flip may be a misfire, and the rest are left out. A state is in one row of the table, so the
/// unit adds its likeliest misfire to a step's `faults`, and its likeliest flip of the rest to `left_out`.
///
/// Units are independent given the state above, so there M is the product of the flips of the units that have it as a
/// source. With m such units, each outcome gets a move of its own, whose share has the errors of m odds and m products.
/// Outcomes of total probability d may be left out. They are then missing from `ideal`, their share of r stays at the
/// source, and `base` does not make up for their part of ideal G. That is at most d + 4 L d + 2 L d, which
/// errors.hpp covers if 2 d is booked as left out.
class MoveReader {
 public:
  /// `allowance` is what a layer may drop. A small part of it may go to taking weights that are nearly alike for alike,
  /// and to negligible flips.
  explicit MoveReader(double allowance);

  /// Appends the step's parts to `batch`. Returns false if a row is not moderate, or the layer is plainly too blunt.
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
  bool join_shared_sources(StepErrors& errors, LazyBatch& batch);
  void split_misfires_at_sources(const LazyStep& step, LazyBatch& batch) const;
  void find_near(std::size_t first_new);

  double allowance_;
  double blunt_logit_;  // A fault above it breaks the allowance by its square alone.
  double negligible_;   // A flip that is less likely is left out.
  double negligible_logit_;
  std::array<RememberedOdds, SquareLayer::kMaxWidth> copies_;
  std::vector<Cluster> clusters_;
  /// The pairs of clusters in which a source of one can be a source or a misfire of the other.
  std::vector<std::array<Cluster, 2>> near_;
  std::vector<std::size_t> shared_;
};

}  // namespace beliefbench::evaluation
