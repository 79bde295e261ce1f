#include "constructions/narrow_network.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "constructions/edge_rbm.hpp"

namespace beliefbench::constructions {
namespace {

Rbm root_rbm(const Schedule& schedule, std::span<const double> mass, double w) {
  const bool paired = schedule.pair_bit() != kNoPairBit;
  const int pair_bit = paired ? schedule.pair_bit() : schedule.width() - 1;
  const State twin = unit_mask(pair_bit);
  std::vector<Edge> edges;
  for (const State root : schedule.roots()) {
    Edge edge{root & ~twin};
    edge.mass[bit_of(root, pair_bit)] = mass[root];
    if (paired) edge.mass[1] = mass[root | twin];
    edges.push_back(edge);
  }
  return edge_rbm(edges, schedule.width(), pair_bit, schedule.width(), w);
}

class NarrowNetwork final : public Network {
 public:
  NarrowNetwork(int k, bool under_rbm, std::unique_ptr<const Schedule> schedule, std::span<double> mass, double w)
      : k_(k), width_(schedule->width()), w_(w), schedule_(std::move(schedule)), sharing_(*schedule_, mass, w) {
    if (under_rbm) rbm_ = root_rbm(*schedule_, mass, w);
  }

  int k() const override { return k_; }
  int n() const override { return static_cast<int>(width_) - k_; }
  const Rbm* rbm() const override { return rbm_ ? &*rbm_ : nullptr; }
  std::size_t depth() const override { return schedule_->depth(); }
  std::size_t width(std::size_t level) const override {
    if (rbm_) return width_;
    if (level == 0) return k_;
    return level == depth() ? n() : width_;
  }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const MutableLayer layer = buffer.edit(index);
      if (layer.inputs == width_ && layer.units == width_) {
        write_square(first + index, layer);
      } else {
        write_trimmed(first + index, layer);
      }
    }
  }

 private:
  void write_square(std::size_t index, const MutableLayer& layer) const {
    write_copies(layer, width_, w_);
    const int pair_bit = schedule_->pair_bit();
    MoveBuffer buffer;
    const std::span<const Move> moves = schedule_->moves(index, buffer);
    for (std::size_t slot = 0; slot < moves.size();) {
      const int unit = moves[slot].unit;
      const std::span<double> row = layer.row(unit);
      if (const std::optional<State> centre = schedule_->centre(index, unit)) {
        std::ranges::fill(row, -w_);
        for (; slot < moves.size() && moves[slot].unit == unit; ++slot) {
          const State leaf = moves[slot].source ^ *centre;
          if (leaf != 0) row[std::countr_zero(leaf)] = sharing_.logits(index, slot)[0];
        }
        layer.biases[unit] = write_star_move(row, unit, *centre, w_);
      } else {
        layer.biases[unit] = write_move(row, unit, moves[slot].source, pair_bit, sharing_.logits(index, slot), w_);
        ++slot;
      }
    }
  }

  /// The square layer without the inputs x, which are 0 above the first layer, or without the units y.
  void write_trimmed(std::size_t index, const MutableLayer& layer) const {
    LayerBuffer square;
    square.reset(std::array{width_, width_}, false);
    write_square(index, square.edit(0));
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      const std::size_t original = width_ - layer.units + unit;
      std::ranges::copy(square[0].row(original).first(layer.inputs), layer.row(unit).begin());
      layer.biases[unit] = square[0].biases[original];
    }
  }

  int k_;
  std::size_t width_;
  double w_;
  std::unique_ptr<const Schedule> schedule_;
  Sharing sharing_;
  std::optional<Rbm> rbm_;
};

}  // namespace

Outline belief_outline(int k, int n, const Count& depth) {
  const Count width = Count(k) + n;
  return {k, width, width, {{width, depth}}};
}

std::unique_ptr<Network> belief_network(int k, std::unique_ptr<const Schedule> schedule, std::vector<double> mass,
                                        double w) {
  return std::make_unique<NarrowNetwork>(k, true, std::move(schedule), mass, w);
}

Outline feed_forward_outline(int k, int n, const Count& depth) {
  return {k, std::nullopt, k, {{Count(k) + n, depth - 1}, {n}}};
}

std::unique_ptr<Network> feed_forward_network(int k, std::unique_ptr<const Schedule> schedule, std::vector<double> mass,
                                              double w) {
  return std::make_unique<NarrowNetwork>(k, false, std::move(schedule), mass, w);
}

}  // namespace beliefbench::constructions
