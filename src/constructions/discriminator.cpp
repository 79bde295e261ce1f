// Le Roux and Bengio, "Deep belief networks are compact universal approximators", Theorems 5 and 6: a feed-forward
// network of at most 2^(k-1) + 1 layers of k units, counting the input and a last layer of one unit, computes any
// Boolean function of k bits.
//
// Choose a member t of the smaller class. For each other member a, one layer sends a to t and copies every other state:
// each unit in which they differ is a move from a that is all but certain. The output then detects t. A constant, which
// the theorem leaves out, needs only a bias. The same weights serve stochastic units, and the deterministic ones of
// Theorem 6 that pass on their activations.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "constructions/builtin.hpp"
#include "constructions/outline.hpp"
#include "constructions/units.hpp"

namespace beliefbench::constructions {
namespace {

struct InputClass {
  int value = 0;
  std::vector<State> members;
};

InputClass smaller_class(const Kernel& target) {
  std::array<InputClass, 2> classes{{{0, {}}, {1, {}}}};
  for (State y = 0; y < target.rows(); ++y) {
    if (target(y, 0) > 0 && target(y, 1) > 0) {
      throw Unsupported(fmt::format(
          "discriminator needs a deterministic target such as boolean, but input {} gives 1 with probability {:.6g}", y,
          target(y, 1)));
    }
    classes[target(y, 1) > 0 ? 1 : 0].members.push_back(y);
  }
  return std::move(classes[classes[1].members.size() <= classes[0].members.size() ? 1 : 0]);
}

void require_one_output(int n) {
  if (n != 1) throw Unsupported(fmt::format("discriminator needs n = 1, not n = {}", n));
}

Outline discriminator_outline(int k, const Count& members) {
  return {k, std::nullopt, k, {{k, std::max(members, Count(1)) - 1}, {1}}};
}

class DiscriminatorNetwork final : public Network {
 public:
  DiscriminatorNetwork(int k, InputClass chosen, double w) : k_(k), w_(w), class_(std::move(chosen)) {}

  int k() const override { return k_; }
  int n() const override { return 1; }
  std::size_t depth() const override { return std::max<std::size_t>(class_.members.size(), 1); }
  std::size_t width(std::size_t level) const override { return level == depth() ? 1 : k_; }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      if (first + index + 1 == depth()) {
        write_output(buffer.edit(index));
      } else {
        write_projection(buffer.edit(index), class_.members[first + index]);
      }
    }
  }

 private:
  void write_projection(const MutableLayer& layer, State member) const {
    write_copies(layer, layer.units, w_);
    for (int unit = 0; unit < k_; ++unit) {
      if (bit_of(member ^ class_.members.back(), unit) == 0) continue;
      layer.biases[unit] = write_move(layer.row(unit), unit, member, kNoPairBit, {w_, w_}, w_);
    }
  }

  void write_output(const MutableLayer& layer) const {
    const double signed_w = class_.value == 1 ? w_ : -w_;
    layer.biases[0] =
        class_.members.empty() ? -signed_w : write_detector(layer.row(0), class_.members.back(), signed_w);
  }

  int k_;
  double w_;
  InputClass class_;
};

class Discriminator final : public PureConstruction {
 public:
  std::string name() const override { return "discriminator"; }
  std::string summary() const override {
    return "narrow feed-forward network for a Boolean function (Le Roux and Bengio 2010, Theorem 6)";
  }

  Blueprint blueprint(int k, int n) const override {
    require_one_output(n);
    Blueprint result = blueprint_of(discriminator_outline(k, Count::power_of_two(k) / 2), NetworkShape::kDeepNarrow);
    result.exact = false;
    result.estimate = Blueprint::kAtMost;
    result.universal = false;
    result.origin = SizeOrigin::kPaper;
    result.credit = "Le Roux and Bengio, Theorem 5";
    result.note = "for deterministic targets only; the closed form is for the worst of them";
    result.parameter_formula = k == 0 ? "1" : "at most (k + 1) (k (2^(k - 1) - 1) + 1)";
    result.build_bytes = std::ldexp(2.0 * sizeof(State), k);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    require_one_output(target.n());
    InputClass chosen = smaller_class(target);
    const std::size_t members = chosen.members.size();
    const Sizing sizing = [&](std::size_t count) { return discriminator_outline(target.k(), count); };
    // With a member left out the worst input is simply wrong, so there is no smaller network to offer.
    const Outline outline = sizing(affordable_steps(name(), options, members, members, sizing));
    const double w = choose_sharpness(outline, options);
    return built_from(std::make_unique<DiscriminatorNetwork>(target.k(), std::move(chosen), w), outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> discriminator() {
  return std::make_shared<Discriminator>();
}

}  // namespace beliefbench::constructions
