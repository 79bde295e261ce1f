#include "tracking/history/swings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace beliefbench::tracking {
namespace {

/// A slowdown that was reverted looks like a swing too, but it is rare, and is one occasion in all its cases.
bool is_habit_among(std::span<const Trend* const> trends, std::size_t fewest_series, std::size_t commits, double size,
                    std::size_t length) {
  constexpr std::size_t kCommitsForRare = 25;
  constexpr std::size_t kReach = 3;
  std::vector<Swing> like;
  std::size_t series = 0;
  for (const Trend* trend : trends) {
    const std::size_t known = like.size();
    for (const Swing& swing : trend->swings) {
      if (swing.size / size >= 1) like.push_back(swing);
    }
    if (like.size() > known) ++series;
  }
  std::ranges::sort(like, {}, &Swing::last);
  std::vector<std::size_t> occasions;
  std::size_t free_from = 0;
  for (const Swing& swing : like) {
    if (swing.first >= free_from) {
      occasions.push_back(0);
      free_from = swing.last + 1;
    }
    occasions.back() = std::max(occasions.back(), swing.length);
  }
  std::ranges::sort(occasions, std::greater());
  return series >= fewest_series && occasions.size() >= 2 && kCommitsForRare * occasions.size() > commits &&
         length <= kReach * occasions[1];
}

}  // namespace

std::vector<Swing> find_swings(const NoisySeries& series, std::span<const Piece> pieces, double tolerance) {
  // What lasts longer is taken for a change that was reverted.
  constexpr std::size_t kLongestSwing = 10;
  std::vector<Swing> found;
  const auto add = [&](std::size_t start, std::size_t end, double size) {
    if (start > 0 && end < series.values.size() && end - start <= kLongestSwing)
      found.push_back({series.ranks[start], series.ranks[end - 1], end - start, size});
  };
  for (std::size_t place = 0; place < pieces.size(); ++place) {
    const Piece& piece = pieces[place];
    const auto stray = [&](std::size_t index) { return series.cost(index) - piece.at(index); };
    for (std::size_t start = piece.start, end = 0; start < piece.end; start = std::max(end, start + 1)) {
      double sum = 0;
      for (end = start; end < piece.end && std::copysign(1, stray(start)) * stray(end) > tolerance; ++end)
        sum += stray(end);
      if (end > start) add(start, end, sum / static_cast<double>(end - start));
    }
    if (place == 0 || place + 1 == pieces.size()) continue;
    const double rise = piece.mean - pieces[place - 1].at(piece.start - 1);
    const double fall = piece.mean - pieces[place + 1].at(piece.end);
    if (rise * fall > 0) add(piece.start, piece.end, std::abs(rise) < std::abs(fall) ? rise : fall);
  }
  return found;
}

bool is_habit(const Trend& own, std::span<const Trend* const> machine, double size, std::size_t length) {
  // One or two erratic cases say nothing about the machine.
  constexpr std::size_t kFewestSeries = 3;
  const Trend* const alone = &own;
  return is_habit_among({&alone, 1}, 1, own.fitted.size(), size, length) ||
         is_habit_among(machine, kFewestSeries, own.fitted.size(), size, length);
}

}  // namespace beliefbench::tracking
