// Sutskever and Hinton, "Deep, narrow sigmoid belief networks are universal approximators", as Le Roux and Bengio
// retell it in their section 3.1: 3 (2^n - 1) + 2 layers of n + 1 units approximate every distribution on n bits.
//
// The RBM at the top puts all mass on the first state of a list. Three layers then pass on, from each state a to the
// next state b, all the mass that is not a's own. The last unit is a flag, and the others copy:
//
//   detect  the flag turns on at a;
//   gate    it stays on with odds (the mass after a) / p(a);
//   write   a flag that is on overwrites the state with b.
//
// The retelling gives the layers' job but not their weights, so these are this project's. For k > 0 the network models
// the joint of (y, x), on k + n bits. Under a budget the list holds the heaviest states.

#include <cmath>
#include <utility>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/joint.hpp"
#include "constructions/outline.hpp"
#include "constructions/units.hpp"

namespace beliefbench::constructions {
namespace {

constexpr std::size_t kLayersPerTransfer = 3;

Outline transfer_outline(int k, int n, const Count& states) {
  const Count bits = Count(k) + n;
  if (states == 1) return {k, bits + 1, bits, {}};
  return {k, bits + 1, bits + 1, {{bits + 1, (states - 1) * kLayersPerTransfer - 1}, {bits}}};
}

std::vector<double> mass_along(const std::vector<State>& list, const Kernel& target) {
  const std::vector<double> joint = joint_mass_on(target, kept_states(target, list));
  std::vector<double> mass;
  mass.reserve(list.size());
  for (const State state : list) mass.push_back(joint[state]);
  return mass;
}

/// Turns the masses along the list into the logits of passing on.
std::vector<double> transfer_logits(std::vector<double> mass, double w) {
  double later = 0;
  for (std::size_t position = mass.size(); position-- > 0;) {
    const double own = std::exchange(mass[position], later / mass[position]);
    later += own;
  }
  constexpr std::size_t kBlock = 1 << 14;
  parallel_blocks(mass.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t position = begin; position < end; ++position) mass[position] = clipped_log(mass[position], w);
  });
  return mass;
}

class TransferNetwork final : public Network {
 public:
  /// `mass` is that of each state of `list`. An empty list stands for all states in their natural order.
  TransferNetwork(int k, int n, std::vector<State> list, std::vector<double> mass, double w)
      : k_(k), bits_(k + n), w_(w), list_(std::move(list)), logits_(transfer_logits(std::move(mass), w)) {
    rbm_.hidden_biases.resize(bits_ + 1);
    rbm_.visible_biases.resize(width(0));
    rbm_.weights.resize(rbm_.hidden() * rbm_.visible());
    write_signs(rbm_.visible_biases, state(0), w);
  }

  int k() const override { return k_; }
  int n() const override { return static_cast<int>(bits_) - k_; }
  const Rbm* rbm() const override { return &rbm_; }
  std::size_t depth() const override { return kLayersPerTransfer * (logits_.size() - 1); }
  std::size_t width(std::size_t level) const override { return level == depth() ? bits_ : bits_ + 1; }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) write_layer(first + index, buffer.edit(index));
  }

 private:
  State state(std::size_t position) const { return list_.empty() ? position : list_[position]; }

  void write_layer(std::size_t index, const MutableLayer& layer) const {
    const std::size_t position = index / kLayersPerTransfer;
    const std::size_t flag = bits_;
    write_copies(layer, bits_, w_);
    switch (index % kLayersPerTransfer) {
      case 0:
        layer.biases[flag] = write_detector(layer.row(flag).first(bits_), state(position), w_);
        break;
      case 1:
        layer.row(flag)[flag] = w_ + logits_[position];
        layer.biases[flag] = -w_;
        break;
      default:
        write_overwrite(layer, state(position + 1));
    }
  }

  void write_overwrite(const MutableLayer& layer, State next) const {
    const std::size_t flag = bits_;
    for (std::size_t unit = 0; unit < bits_; ++unit) {
      layer.row(unit)[flag] = 2 * w_ * (2 * bit_of(next, static_cast<int>(unit)) - 1);
    }
    if (layer.units > flag) layer.biases[flag] = -w_;
  }

  int k_;
  std::size_t bits_;
  double w_;
  std::vector<State> list_;
  std::vector<double> logits_;
  Rbm rbm_;
};

class SutskeverHinton final : public PureConstruction {
 public:
  std::string name() const override { return "sutskever-hinton"; }
  std::string summary() const override {
    return "narrow belief network with three layers for each state (Sutskever and Hinton 2008)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = blueprint_of(transfer_outline(k, n, Count::power_of_two(k + n)), NetworkShape::kDeepNarrow);
    result.origin = SizeOrigin::kPaper;
    result.credit = "Sutskever and Hinton";
    result.parameter_formula = "(N + 1) (N + 2) (3 2^N - 2) - 1, where N = n + k";
    result.build_bytes = std::ldexp(1.0 * sizeof(double), k + n);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const Sizing sizing = [&](std::size_t states) { return transfer_outline(target.k(), target.n(), states); };
    const std::size_t all = target.values().size();
    const std::size_t states = affordable_steps(name(), options, target.rows(), all, sizing);
    const double w = choose_sharpness(sizing(all), options);
    std::vector<State> list = states == all ? std::vector<State>() : heaviest_joint_states(target, states);
    std::vector<double> mass = list.empty() ? joint_mass(target) : mass_along(list, target);
    const Outline outline = sizing(mass.size());
    return built_from(std::make_unique<TransferNetwork>(target.k(), target.n(), std::move(list), std::move(mass), w),
                      outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> sutskever_hinton() {
  return std::make_shared<SutskeverHinton>();
}

}  // namespace beliefbench::constructions
