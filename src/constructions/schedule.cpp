#include "constructions/schedule.hpp"

#include <utility>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::constructions {

std::vector<bool> reached_states(const Schedule& schedule) {
  std::vector<bool> reached(state_count(schedule.width()));
  const State twin = twin_mask(schedule.pair_bit());
  const auto reach = [&](State state) {
    reached[state] = true;
    reached[state | twin] = true;
  };
  for (const State root : schedule.roots()) reach(root);
  MoveBuffer buffer;
  for (std::size_t layer = 0; layer < schedule.depth(); ++layer) {
    for (const Move& move : schedule.moves(layer, buffer)) reach(move.destination());
  }
  return reached;
}

Sharing::Sharing(const Schedule& schedule, std::span<double> mass, double w)
    : moves_per_layer_(schedule.max_moves()),
      ends_(schedule.pair_bit() == kNoPairBit ? 1 : 2),
      logits_(schedule.depth() * moves_per_layer_ * ends_) {
  const State twin = twin_mask(schedule.pair_bit());
  MoveBuffer buffer;
  for (std::size_t layer = schedule.depth(); layer-- > 0;) {
    std::size_t slot = layer * moves_per_layer_ * ends_;
    for (const Move& move : schedule.moves(layer, buffer)) {
      for (State end = 0; end < ends_; ++end) {
        double& kept = mass[move.source + end * twin];
        const double passed = std::exchange(mass[move.destination() + end * twin], 0);
        logits_[slot++] = passed / kept;
        kept += passed;
      }
    }
  }
  constexpr std::size_t kBlock = 1 << 14;
  parallel_blocks(logits_.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) logits_[slot] = clipped_log(logits_[slot], w);
  });
}

}  // namespace beliefbench::constructions
