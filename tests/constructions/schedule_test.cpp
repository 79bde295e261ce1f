#include <bit>
#include <optional>
#include <set>

#include "constructions/checks.hpp"
#include "constructions/gray/gray_schedule.hpp"
#include "constructions/stars/star_forest.hpp"
#include "constructions/tree/forest.hpp"

using namespace beliefbench;
using namespace beliefbench::constructions;

namespace {

/// Checks what Schedule promises, and returns the number of states that are held in the end.
std::size_t check_schedule(const Schedule& schedule) {
  const std::vector<State> roots = schedule.roots();
  std::set<State> held(roots.begin(), roots.end());
  bool valid = held.size() == roots.size();
  MoveBuffer buffer;
  for (std::size_t layer = 0; layer < schedule.depth(); ++layer) {
    const std::span<const Move> moves = schedule.moves(layer, buffer);
    std::set<State> sources;
    std::set<int> units{schedule.pair_bit()};
    std::set<State> held_centres;
    std::set<State> emptied;
    for (const Move& move : moves) {
      valid = valid && held.contains(move.source) && sources.insert(move.source).second;
      const std::optional<State> centre = schedule.centre(layer, move.unit);
      valid = valid && (centre ? std::popcount(move.source ^ *centre) <= 1 && move.destination() != *centre
                               : units.insert(move.unit).second);
      if (centre && held.contains(*centre)) held_centres.insert(*centre);
      if (centre == move.source) emptied.insert(move.source);
    }
    valid = valid && held_centres == emptied && moves.size() <= schedule.max_moves();
    for (const Move& move : moves) valid = valid && held.insert(move.destination()).second;
    for (const State state : emptied) held.erase(state);
  }
  CHECK(valid);
  return held.size() * (schedule.pair_bit() == kNoPairBit ? 1 : 2);
}

}  // namespace

TEST_CASE("the four sequences at n = 4 are those under Theorem 3") {
  const State printed[4][4] = {{0b0000, 0b0001, 0b0011, 0b0010},
                               {0b0100, 0b0110, 0b0111, 0b0101},
                               {0b1000, 0b1001, 0b1011, 0b1010},
                               {0b1100, 0b1110, 0b1111, 0b1101}};
  const GraySchedule schedule(4, gray_label_bits(4), 3);
  for (std::size_t sequence = 0; sequence < 4; ++sequence) {
    for (std::size_t step = 0; step < 4; ++step) CHECK(schedule.state(sequence, step) == printed[sequence][step]);
  }
}

TEST_CASE("the sequences meet the three conditions of Theorem 3") {
  for (const int n : {2, 4, 8, 16}) {
    CAPTURE(n);
    const std::size_t length = state_count(n) / n;
    const GraySchedule schedule(n, gray_label_bits(n), length - 1);
    std::vector<int> visits(state_count(n));
    int long_steps = 0;
    int clashes = 0;
    for (std::size_t step = 0; step < length; ++step) {
      const auto change = [&](int i) { return schedule.state(i, step) ^ schedule.state(i, step + 1); };
      for (int i = 0; i < n; ++i) {
        ++visits.at(schedule.state(i, step));
        if (step + 1 == length) continue;
        long_steps += std::popcount(change(i)) != 1;
        for (int j = 0; j < i; ++j) {
          clashes += change(i) == change(j) && std::popcount(schedule.state(i, step) ^ schedule.state(j, step)) != 1;
        }
      }
    }
    CHECK(visits == std::vector<int>(state_count(n), 1));
    CHECK(long_steps == 0);
    CHECK(clashes == 0);
  }
}

TEST_CASE("Gray schedules and forests reach every state once") {
  for (int n = 1; n <= 12; ++n) {
    CAPTURE(n);
    for (const int label_bits : {0, gray_label_bits(n)}) {
      CHECK(check_schedule(GraySchedule(n, label_bits, state_count(n - label_bits) - 1, 1)) == state_count(n));
    }
    CHECK(check_schedule(spanning_forest({n, 0, 0, {0}}, true)) == state_count(n));
  }
}

TEST_CASE("both schedules of star moves end with every state, and the lanes have the depth that is proven") {
  for (int n = 2; n <= 14; ++n) {
    CAPTURE(n);
    CHECK(check_schedule(greedy_star_forest(n)) == state_count(n));
    const StarForest lanes = lane_forest(n);
    CHECK(check_schedule(lanes) == state_count(n));
    CHECK(lane_forest_depth(n) == static_cast<std::int64_t>(lanes.depth()));
  }
}

TEST_CASE("a forest never moves from its barren state") {
  const Ground ground{6, 0, 1, {2}, 0};
  const Kernel target = generate_target("dirichlet", 1, 5, 1);
  for (const Forest& forest : {spanning_forest(ground, false), forest_towards_mass(ground, target, 100)}) {
    CHECK(check_schedule(forest) == 64);
    MoveBuffer buffer;
    for (std::size_t layer = 0; layer < forest.depth(); ++layer) {
      for (const Move& move : forest.moves(layer, buffer)) CHECK(move.source != 0);
    }
  }
}

TEST_CASE("a forest goes straight through empty states to a distant mass") {
  Kernel target(0, 12);
  target(0, 0b1111'1111'1110) = 1;
  const Forest forest = forest_towards_mass({12, 0, 0, {0}}, target, 100);
  CHECK(forest.depth() == 11);
  CHECK(check_schedule(forest) == 2 * 12);
  CHECK(reached_states(forest)[0b1111'1111'1110]);
}
