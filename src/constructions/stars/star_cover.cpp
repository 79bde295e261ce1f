#include "constructions/stars/star_cover.hpp"

#include <bit>
#include <cmath>

#include "beliefbench/model/kernel.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::constructions {

namespace {

class StarCover {
 public:
  explicit StarCover(int bits) : bits_(bits), is_covered_(state_count(bits)), open_leaves_(state_count(bits)) {}

  void cover_sets_above(int centre_size, std::vector<Star>& stars) {
    std::vector<std::uint32_t> centres;
    for (std::uint32_t set = 0; set < is_covered_.size(); ++set) {
      if (std::popcount(set) == centre_size) centres.push_back(set);
    }
    for (const std::uint32_t centre : centres) open_leaves_[centre] = static_cast<std::uint8_t>(bits_ - centre_size);
    // Counts only fall, so one pass finds all centres that have the most.
    for (int most = bits_ - centre_size; most > 0; --most) {
      checkpoint();
      for (const std::uint32_t centre : centres) {
        if (open_leaves_[centre] == most) stars.push_back(take(centre));
      }
    }
  }

 private:
  Star take(std::uint32_t centre) {
    Star star{centre, 0};
    for (std::uint32_t leaf = 1; leaf < is_covered_.size(); leaf *= 2) {
      const std::uint32_t set = centre | leaf;
      if (set == centre || is_covered_[set]) continue;
      is_covered_[set] = true;
      star.leaves |= leaf;
      for (std::uint32_t rest = set; rest != 0; rest &= rest - 1)
        --open_leaves_[set ^ unit_mask(std::countr_zero(rest))];
    }
    return star;
  }

  int bits_;
  std::vector<bool> is_covered_;
  std::vector<std::uint8_t> open_leaves_;
};

}  // namespace

std::vector<Star> star_cover(int bits) {
  StarCover cover(bits);
  std::vector<Star> stars;
  for (int centre_size = bits - 1; centre_size > 0; --centre_size) cover.cover_sets_above(centre_size, stars);
  return stars;
}

std::size_t star_count(int bits) {
  return star_cover(bits).size();
}

Count enough_stars(int bits) {
  constexpr int kPlaces = 40;
  const auto factor = static_cast<std::int64_t>(std::ceil(std::ldexp(std::log(bits) + 1, kPlaces)));
  return Count::power_of_two(bits + 1) * factor / (Count::power_of_two(kPlaces) * (bits + 1)) - 1;
}

}  // namespace beliefbench::constructions
