// The states that share their lowest r bits are a lane. Each lane is a codeword's of a Hamming code, or next to exactly
// one. So one star move takes all r lanes round a codeword a step along a Gray code on the upper bits, and a plain move
// of a lower unit fills the codeword's own lane behind them.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "constructions/stars/hamming_code.hpp"
#include "constructions/stars/star_forest.hpp"

namespace beliefbench::constructions {
namespace {

Count depth_with_lanes(int lower, int upper) {
  const Count lanes = Count::power_of_two(lower);
  const Count codewords = lanes / (lower + 1);
  return lanes - codewords - 1 + divide_up(codewords, std::min(lower, upper)) * (Count::power_of_two(upper) + 1);
}

int best_lane_bits(int width) {
  int best = 1;
  for (int lower = 3; lower < width; lower = 2 * lower + 1) {
    if (depth_with_lanes(lower, width - lower) < depth_with_lanes(best, width - best)) best = lower;
  }
  return best;
}

Star star_at(State centre, State leaves) {
  return {static_cast<std::uint32_t>(centre), static_cast<std::uint32_t>(leaves)};
}

void start_lanes(StarForest& forest, int lower, std::span<const State> code) {
  const auto is_codeword = [&](State lane) { return std::ranges::binary_search(code, lane); };
  for (State lane = 1; lane < state_count(lower); ++lane) {
    if (is_codeword(lane)) continue;
    // Two of its neighbours are two bits apart, so at most one is a codeword.
    int unit = std::countr_zero(lane);
    if (is_codeword(lane ^ unit_mask(unit))) unit = std::countr_zero(lane ^ unit_mask(unit));
    forest.add_layer()[unit] = star_at(lane ^ unit_mask(unit), unit_mask(unit));
  }
}

void walk_lanes(StarForest& forest, int lower, std::span<const State> group) {
  const int upper = forest.width() - lower;
  const State length = state_count(upper);
  for (State step = 0; step <= length; ++step) {
    const std::span<Star> stars = forest.add_layer();
    for (int member = 0; member < static_cast<int>(group.size()); ++member) {
      // Each member's code is rotated by its own amount, so that the group flips different bits.
      const auto centre_at = [&](State place) {
        const State word = place ^ place >> 1U;
        return group[member] | ((word << member | word >> (upper - member)) & (length - 1)) << lower;
      };
      if (step + 1 < length)
        stars[std::countr_zero(centre_at(step) ^ centre_at(step + 1))] =
            star_at(centre_at(step), state_count(lower) - 1);
      if (step > 0) stars[member] = star_at(centre_at(step - 1) ^ unit_mask(member), unit_mask(member));
    }
  }
}

}  // namespace

StarForest lane_forest(int width) {
  const int lower = best_lane_bits(width);
  // Shifted, so that the root is no codeword.
  std::vector<State> code = hamming_code(lower);
  for (State& word : code) word ^= 1U;
  std::ranges::sort(code);
  StarForest forest(width, {0});
  start_lanes(forest, lower, code);
  const std::size_t group = std::min(lower, width - lower);
  for (std::size_t first = 0; first < code.size(); first += group)
    walk_lanes(forest, lower, std::span(code).subspan(first, std::min(group, code.size() - first)));
  return forest;
}

Count lane_forest_depth(int width) {
  const int lower = best_lane_bits(width);
  return depth_with_lanes(lower, width - lower);
}

}  // namespace beliefbench::constructions
