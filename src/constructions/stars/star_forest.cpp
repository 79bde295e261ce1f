#include "constructions/stars/star_forest.hpp"

#include <bit>
#include <cstdint>

namespace beliefbench::constructions {

std::span<Star> StarForest::add_layer() {
  stars_.resize(stars_.size() + width_);
  return std::span(stars_).last(width_);
}

std::span<const Move> StarForest::moves(std::size_t layer, MoveBuffer& buffer) const {
  std::size_t count = 0;
  for (int unit = 0; unit < width_; ++unit) {
    const Star star = stars_[layer * width_ + unit];
    for (std::uint32_t rest = star.leaves; rest != 0; rest &= rest - 1) {
      const int leaf = std::countr_zero(rest);
      buffer[count++] = {leaf == unit ? star.centre : star.centre ^ unit_mask(leaf), unit};
    }
  }
  return std::span(buffer).first(count);
}

std::optional<State> StarForest::centre(std::size_t layer, int unit) const {
  const Star star = stars_[layer * width_ + unit];
  if ((star.leaves & ~unit_mask(unit)) == 0) return std::nullopt;
  return star.centre;
}

}  // namespace beliefbench::constructions
