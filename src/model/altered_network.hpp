#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// Some weights or biases, with their exponents if they have any.
struct Parameters {
  std::span<double> values;
  std::span<std::int32_t> exponents = {};
};

/// Another network, changed one layer at a time as it is made.
class AlteredNetwork final : public Network {
 public:
  /// Gets all parameters of the RBM, with the level 0, or of the layer that leads to `level`.
  using Change = std::function<void(std::size_t level, std::span<const Parameters> parts)>;

  AlteredNetwork(std::shared_ptr<const Network> source, Change change)
      : source_(std::move(source)), change_(std::move(change)) {
    columns = source_->columns;
    if (source_->rbm() == nullptr) return;
    Rbm& rbm = rbm_.emplace(*source_->rbm());
    change_(0, std::array<Parameters, 3>{{{rbm.weights}, {rbm.hidden_biases}, {rbm.visible_biases}}});
  }

  int k() const override { return source_->k(); }
  int n() const override { return source_->n(); }
  const Rbm* rbm() const override { return rbm_ ? &*rbm_ : nullptr; }
  std::size_t depth() const override { return source_->depth(); }
  std::size_t width(std::size_t level) const override { return source_->width(level); }
  bool has_exponents() const override { return source_->has_exponents(); }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    source_->write_layers(first, buffer);
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const MutableLayer layer = buffer.edit(index);
      change_(first + index + 1, std::array<Parameters, 2>{{{layer.weights, layer.exponents}, {layer.biases}}});
    }
  }

 private:
  std::shared_ptr<const Network> source_;
  Change change_;
  std::optional<Rbm> rbm_;
};

}  // namespace beliefbench
