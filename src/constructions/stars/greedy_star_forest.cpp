// Looking at every centre for every move would cost 4^N / N. So each unit keeps the good centres that it has seen, by
// their number of leaves, and counts again before it takes one. At each turn it sees the next few of a sweep round the
// cube, and those round which the last layer put its mass.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "constructions/stars/star_forest.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::constructions {
namespace {

class GreedyStars {
 public:
  explicit GreedyStars(int width)
      : width_(width),
        last_(static_cast<std::uint32_t>(state_count(width) - 1)),
        // Longer sweeps save a few layers in a hundred, and are cheap on a small cube.
        sweep_(std::min(last_ + 1, std::max(256U, (1U << 27U) >> width))),
        empty_(state_count(width)),
        holding_(empty_, Holding::kNothing),
        held_neighbours_(empty_),
        seekers_(width) {
    for (int unit = 0; unit < width; ++unit) {
      seekers_[unit].next_centre = last_ / width * unit;
      seekers_[unit].centres_by_leaves.resize(width);
    }
  }

  StarForest grow() {
    // The RBM gives a whole star at once.
    std::vector<State> roots;
    for (int unit = 0; unit < width_; ++unit) {
      roots.push_back(unit_mask(unit));
      fill(1U << unit);
    }
    arrivals_.push_back(0);
    StarForest forest(width_, std::move(roots));
    for (end_layer(); empty_ > 0; end_layer()) {
      if (forest.depth() % 64 == 0) checkpoint();
      const std::span<Star> stars = forest.add_layer();
      for (int turn = 0; turn < width_; ++turn) {
        const std::size_t unit = (forest.depth() + turn) % width_;
        const std::uint32_t own = 1U << unit;
        look_around(seekers_[unit], own);
        stars[unit] = best_star(seekers_[unit], own);
        if (stars[unit].leaves == 0) stars[unit] = plain_move(seekers_[unit], own);
        take(stars[unit], own);
      }
    }
    return forest;
  }

 private:
  /// A busy state is a source or a destination in this layer.
  enum class Holding : std::uint8_t { kNothing, kMass, kBusy };

  struct Seeker {
    std::vector<std::vector<std::uint32_t>> centres_by_leaves;
    /// Centres with fewer leaves are not worth keeping.
    int fewest = 2;
    std::uint32_t next_centre = 0;
    std::uint32_t next_source = 0;
  };

  bool is_empty(std::uint32_t state) const { return holding_[state] == Holding::kNothing; }

  /// Busy ones too. A centre that holds mass must have somewhere to send it.
  std::uint32_t open_leaves(std::uint32_t centre, std::uint32_t own) const {
    if (!is_empty(centre) && !is_empty(centre ^ own)) return 0;
    return held_neighbours_[centre] & ~held_neighbours_[centre ^ own] & ~own;
  }

  static void keep(Seeker& seeker, std::uint32_t centre, std::uint32_t leaves) {
    if (leaves == 0) return;
    const int count = std::popcount(leaves);
    if (count >= seeker.fewest) seeker.centres_by_leaves[count].push_back(centre);
  }

  void look_around(Seeker& seeker, std::uint32_t own) const {
    for (std::uint32_t step = 0; step < sweep_; ++step) {
      const std::uint32_t centre = (seeker.next_centre + step) & last_;
      keep(seeker, centre, open_leaves(centre, own));
    }
    seeker.next_centre += sweep_;
    for (const std::uint32_t centre : earlier_arrivals_) keep(seeker, centre, open_leaves(centre, own));
  }

  Star best_star(Seeker& seeker, std::uint32_t own) const {
    for (int count = width_ - 1; count >= 2; --count) {
      for (std::vector<std::uint32_t>& centres = seeker.centres_by_leaves[count]; !centres.empty();) {
        const std::uint32_t centre = centres.back();
        centres.pop_back();
        std::uint32_t leaves = holding_[centre] == Holding::kBusy ? 0 : open_leaves(centre, own);
        for (std::uint32_t rest = leaves; rest != 0; rest &= rest - 1) {
          const std::uint32_t leaf = rest & -rest;
          if (holding_[centre ^ leaf] == Holding::kBusy) leaves ^= leaf;
        }
        if (std::popcount(leaves) >= count) {
          seeker.fewest = std::max(2, count - 2);
          return {centre, is_empty(centre) ? leaves : leaves | own};
        }
        keep(seeker, centre, leaves);
      }
    }
    seeker.fewest = 2;
    return {};
  }

  Star plain_move(Seeker& seeker, std::uint32_t own) const {
    for (std::uint32_t step = 0; step <= last_; ++step) {
      const std::uint32_t source = seeker.next_source++ & last_;
      if (is_empty(source ^ own) && holding_[source] == Holding::kMass) return {source, own};
    }
    return {};
  }

  void take(Star star, std::uint32_t own) {
    for (std::uint32_t rest = star.leaves; rest != 0; rest &= rest - 1) {
      const std::uint32_t source = star.centre ^ (rest & -rest & ~own);
      make_busy(source);
      fill(source ^ own);
    }
    if (star.leaves != 0) arrivals_.push_back(star.centre ^ own);
    if ((star.leaves & own) != 0 && star.leaves != own) emptied_.push_back(star.centre);
  }

  void make_busy(std::uint32_t state) {
    holding_[state] = Holding::kBusy;
    busy_.push_back(state);
  }

  void fill(std::uint32_t state) {
    make_busy(state);
    tell_neighbours(state);
    --empty_;
  }

  void tell_neighbours(std::uint32_t changed) {
    for (std::uint32_t bit = 1; bit <= last_; bit *= 2) held_neighbours_[changed ^ bit] ^= bit;
  }

  void end_layer() {
    for (const std::uint32_t state : std::exchange(busy_, {})) holding_[state] = Holding::kMass;
    for (const std::uint32_t state : std::exchange(emptied_, {})) {
      holding_[state] = Holding::kNothing;
      tell_neighbours(state);
      ++empty_;
    }
    earlier_arrivals_ = std::exchange(arrivals_, {});
  }

  int width_;
  std::uint32_t last_;
  std::uint32_t sweep_;
  std::size_t empty_;
  std::vector<Holding> holding_;
  /// For each state, the bits across which its neighbour is not empty.
  std::vector<std::uint32_t> held_neighbours_;
  std::vector<Seeker> seekers_;
  std::vector<std::uint32_t> busy_;
  std::vector<std::uint32_t> emptied_;
  /// The centres of this layer's destinations, and of the last one's.
  std::vector<std::uint32_t> arrivals_;
  std::vector<std::uint32_t> earlier_arrivals_;
};

}  // namespace

StarForest greedy_star_forest(int width) {
  return GreedyStars(width).grow();
}

}  // namespace beliefbench::constructions
