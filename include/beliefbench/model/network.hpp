#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "beliefbench/model/bit_column.hpp"
#include "beliefbench/model/layer.hpp"

namespace beliefbench {

/// The largest k or n of any network.
inline constexpr int kMaxNetworkBits = 1 << 24;

/// A restricted Boltzmann machine: p(v, h) is proportional to exp(h'Wv + hidden_biases'h + visible_biases'v).
struct Rbm {
  std::vector<double> weights;  ///< Hidden by visible, row-major.
  std::vector<double> hidden_biases;
  std::vector<double> visible_biases;

  std::size_t hidden() const { return hidden_biases.size(); }
  std::size_t visible() const { return visible_biases.size(); }
};

/// Directed layers of stochastic binary units under either an RBM or k inputs. Under an RBM the last layer has k + n
/// units and models the joint of (y, x) at index y + 2^k x; otherwise it has n.
///
/// Layers are made on demand, so that depth costs no memory.
class Network {
 public:
  virtual ~Network() = default;

  virtual int k() const = 0;
  virtual int n() const = 0;
  /// Null in a feed-forward network.
  virtual const Rbm* rbm() const { return nullptr; }
  /// The number of directed layers. Layer i leads from width(i) units to width(i + 1).
  virtual std::size_t depth() const = 0;
  /// For 0 <= level <= depth(). Level 0 is the RBM's visible layer, or else the input.
  virtual std::size_t width(std::size_t level) const = 0;
  virtual bool has_exponents() const { return false; }

  /// Puts layers [first, first + count) into `buffer`. May be called again and again, and from several threads at once.
  void fill(std::size_t first, std::size_t count, LayerBuffer& buffer) const;

  /// The job of fill(), on a buffer that already has the shape of the layers from `first` on and holds zeros.
  virtual void write_layers(std::size_t first, LayerBuffer& buffer) const = 0;

  /// Those of the samples that it was made from, if any.
  BitColumns columns;
};

/// Throws InputError, naming the cause, unless the widths agree with k, n and the RBM.
void check_shape(const Network& network);

/// How many layers from `first` on hold about `parameters` weights and biases: at least one, if any is left.
std::size_t layers_in_batch(const Network& network, std::size_t first, std::size_t parameters);

/// The same network under another owner, without a copy of its weights.
std::unique_ptr<Network> shared_view(std::shared_ptr<const Network> network);

/// A network held whole in memory, whose weights can be changed.
class StoredNetwork final : public Network {
 public:
  /// All directed weights are zero. `widths` has depth + 1 entries.
  StoredNetwork(int k, int n, std::optional<Rbm> rbm, std::vector<std::size_t> widths, bool with_exponents = false);
  static StoredNetwork copy_of(const Network& network);

  int k() const override { return k_; }
  int n() const override { return n_; }
  const Rbm* rbm() const override { return rbm_ ? &*rbm_ : nullptr; }
  std::size_t depth() const override { return widths_.size() - 1; }
  std::size_t width(std::size_t level) const override { return widths_[level]; }
  bool has_exponents() const override { return !layers_.exponents().empty(); }
  void write_layers(std::size_t first, LayerBuffer& buffer) const override;

  Rbm* edit_rbm() { return rbm_ ? &*rbm_ : nullptr; }
  const LayerBuffer& layers() const { return layers_; }
  LayerBuffer& layers() { return layers_; }

 private:
  int k_;
  int n_;
  std::optional<Rbm> rbm_;
  std::vector<std::size_t> widths_;
  LayerBuffer layers_;
};

}  // namespace beliefbench
