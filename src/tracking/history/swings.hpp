#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "beliefbench/tracking/changes.hpp"
#include "tracking/history/segmentation.hpp"

namespace beliefbench::tracking {

/// The runs of points that are over `tolerance` from their piece, and the short pieces that are above or below both
/// their neighbours. Only what came back is a swing, so a lasting change is none, however many cases it moves.
std::vector<Swing> find_swings(const NoisySeries& series, std::span<const Piece> pieces, double tolerance);

/// True if the series `own`, or several among `machine`, have often swung by `size` or more, and twice for at least a
/// third of `length` commits.
bool is_habit(const Trend& own, std::span<const Trend* const> machine, double size, std::size_t length);

}  // namespace beliefbench::tracking
