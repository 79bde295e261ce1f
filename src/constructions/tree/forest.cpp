#include "constructions/tree/forest.hpp"

#include <algorithm>
#include <limits>

#include "beliefbench/numerics/random.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::constructions {
namespace {

constexpr std::uint32_t kNoMove = std::numeric_limits<std::uint32_t>::max();

class OldestFirst {
 public:
  explicit OldestFirst(const Ground& ground)
      : ground_(ground), reached_(state_count(ground.width)), passed_(ground.width) {
    fertile_.reserve(state_count(ground.width - 1));
    for (const State root : ground.roots) reach(root);
  }

  /// The units take turns in a rotating order, or else in a random one.
  Forest grow(Random* random) {
    Forest forest(ground_);
    std::vector<int> turns = ground_.moving_units();
    std::vector<Move> moves;
    while (true) {
      if (forest.depth() % 256 == 0) checkpoint();
      for (std::size_t left = turns.size(); random != nullptr && left > 1; --left) {
        std::swap(turns[left - 1], turns[random->below(left)]);
      }
      moves.clear();
      const std::size_t ready = fertile_.size();
      for (const int unit : turns) take_turn(unit, ready, moves);
      if (moves.empty()) return forest;
      forest.add_layer(moves);
      std::rotate(turns.begin(), turns.begin() + 1, turns.end());
    }
  }

 private:
  void reach(State state) {
    reached_[state] = true;
    if (state != ground_.barren) fertile_.push_back(static_cast<std::uint32_t>(state));
  }

  void take_turn(int unit, std::size_t ready, std::vector<Move>& moves) {
    const auto opens = [&](std::size_t age) { return !reached_[fertile_[age] ^ unit_mask(unit)]; };
    while (passed_[unit] < ready && !opens(passed_[unit])) ++passed_[unit];
    for (std::size_t age = passed_[unit]; age < ready; ++age) {
      if (!opens(age) || std::ranges::find(moves, fertile_[age], &Move::source) != moves.end()) continue;
      moves.push_back({fertile_[age], unit});
      reach(moves.back().destination());
      return;
    }
  }

  const Ground& ground_;
  std::vector<bool> reached_;
  /// The states that may be sources, oldest first.
  std::vector<std::uint32_t> fertile_;
  /// For each unit, how many of them are known to have no new neighbour across it.
  std::vector<std::size_t> passed_;
};

Ground with_random_roots(Ground ground, Random& random) {
  const std::size_t count = ground.roots.size();
  ground.roots.clear();
  while (ground.roots.size() < count) {
    const State root = random.below(state_count(ground.width)) & ~unit_mask(ground.pair_bit);
    if (std::ranges::find(ground.roots, root) == ground.roots.end()) ground.roots.push_back(root);
  }
  return ground;
}

Count tree_roots(int k, int n) {
  return k == 0 ? std::min(Count(n) + 1, Count::power_of_two(n - 1)) : Count::power_of_two(k - 1);
}

}  // namespace

std::vector<int> Ground::moving_units() const {
  std::vector<int> units;
  for (int unit = first_moving; unit < width; ++unit) {
    if (unit != pair_bit) units.push_back(unit);
  }
  return units;
}

void Forest::add_layer(std::span<const Move> moves) {
  for (const int unit : units_) {
    const auto move = std::ranges::find(moves, unit, &Move::unit);
    sources_.push_back(move == moves.end() ? kNoMove : static_cast<std::uint32_t>(move->source));
  }
  ++depth_;
}

std::span<const Move> Forest::moves(std::size_t layer, MoveBuffer& buffer) const {
  std::size_t count = 0;
  for (std::size_t slot = 0; layer < depth_ && slot < units_.size(); ++slot) {
    const std::uint32_t source = sources_[layer * units_.size() + slot];
    if (source != kNoMove) buffer[count++] = {source, units_[slot]};
  }
  return std::span(buffer).first(count);
}

Count forest_floor(const Count& edges, Count roots, int moving_units) {
  int doublings = 0;
  for (; roots < edges && roots < moving_units; ++doublings) roots = roots * 2;
  return roots >= edges ? doublings : divide_up(edges - roots, moving_units) + doublings;
}

Ground tree_ground(int k, int n) {
  Ground ground{k + n, 0, k, std::vector<State>(tree_roots(k, n).narrow())};
  for (std::size_t root = 0; root < ground.roots.size(); ++root) ground.roots[root] = 2 * root;
  return ground;
}

Count tree_floor(int k, int n) {
  return forest_floor(Count::power_of_two(k + n - 1), tree_roots(k, n), k == 0 ? n - 1 : n);
}

Forest spanning_forest(const Ground& ground, bool free_roots) {
  constexpr std::size_t kSearchedEdges = 1 << 19;
  constexpr std::size_t kMaxTries = 500;
  const std::size_t edges = state_count(ground.width - 1);
  const auto moving = static_cast<int>(ground.moving_units().size());
  const std::size_t floor = forest_floor(edges, ground.roots.size(), moving).narrow();
  Random random(1);
  const auto next_ground = [&] { return free_roots ? with_random_roots(ground, random) : ground; };
  Forest best = OldestFirst(next_ground()).grow(nullptr);
  for (std::size_t tries = std::min(kMaxTries, kSearchedEdges / edges); tries > 0 && best.depth() > floor; --tries) {
    Forest other = OldestFirst(next_ground()).grow(&random);
    if (other.depth() < best.depth()) best = std::move(other);
  }
  return best;
}

}  // namespace beliefbench::constructions
