#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "evaluation/logits.hpp"

namespace beliefbench::evaluation {

/// An RBM, but with its huge biases cut down, since they would cost accuracy and time.
///
/// A bias that exceeds the sizes of all its unit's weights by 1000 fixes that unit, up to odds of exp(-1000). So any
/// two such biases of one sign give distributions that differ by far less than an ErrorLedger's first noise.
class RbmView {
 public:
  /// Keeps `rbm`, which must outlive it.
  explicit RbmView(const Rbm& rbm)
      : weights_(rbm.weights),
        hidden_biases_(cut_down(rbm.hidden_biases, rbm.visible(), rbm.visible(), 1)),
        visible_biases_(cut_down(rbm.visible_biases, 1, rbm.hidden(), rbm.visible())) {}

  std::size_t visible() const { return visible_biases_.size(); }
  std::size_t hidden() const { return hidden_biases_.size(); }
  Layer hidden_layer() const { return {visible(), hidden(), weights_, {}, hidden_biases_}; }
  std::span<const double> visible_biases() const { return visible_biases_; }
  double size_of_visible_biases() const { return row_size({visible(), 1, visible_biases_, {}, std::array{0.0}}, 0); }

 private:
  std::vector<double> cut_down(std::vector<double> biases, std::size_t unit_stride, std::size_t weight_count,
                               std::size_t weight_stride) const {
    for (std::size_t unit = 0; unit < biases.size(); ++unit) {
      const double size = std::abs(biases[unit]);
      if (size <= kModerateRow) continue;
      double enough = 1000;
      // Twice, to cover the rounding of the sum.
      for (std::size_t index = weight_count; index-- > 0 && enough < size;)
        enough += 2 * std::abs(weights_[unit * unit_stride + index * weight_stride]);
      if (enough < size) biases[unit] = std::copysign(enough, biases[unit]);
    }
    return biases;
  }

  std::span<const double> weights_;
  std::vector<double> hidden_biases_;
  std::vector<double> visible_biases_;
};

}  // namespace beliefbench::evaluation
