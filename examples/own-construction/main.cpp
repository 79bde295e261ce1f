// The whole beliefbench program, with one more construction.

#include <algorithm>
#include <beliefbench/main.hpp>
#include <beliefbench/model/errors.hpp>
#include <cmath>
#include <memory>

namespace bb = beliefbench;

namespace {

/// Independent bits with the target's marginals: n biases, which are exact for a product and for nothing else.
class Marginals : public bb::PureConstruction {
 public:
  std::string name() const override { return "marginals"; }
  std::string summary() const override { return "Independent bits with the target's marginals"; }

  bb::Blueprint blueprint(int k, int n) const override {
    if (k > 0) throw bb::Unsupported("marginals has no inputs, so k must be 0");
    bb::Blueprint blueprint;
    blueprint.size = {.layers = 1, .max_width = n, .hidden_units = 0, .parameters = n};
    blueprint.free_parameters = n;
    blueprint.parameter_formula = "n";
    blueprint.universal = false;  // Its bits are independent.
    return blueprint;
  }

  bb::BuiltNetwork build(const bb::Kernel& target, const bb::BuildOptions& options) const override {
    const int n = target.n();
    const bb::Blueprint plan = blueprint(target.k(), n);
    if (options.budget.value_or(n) < n) throw bb::Unsupported("marginals needs a budget of n parameters");
    // Clipping a bias to w moves at most exp(-w) of the mass.
    const double sharpness = options.sharpness.value_or(std::log(2 * n / options.tolerance));

    const std::vector<std::size_t> widths{0, static_cast<std::size_t>(n)};
    auto network = std::make_unique<bb::StoredNetwork>(0, n, std::nullopt, widths);
    for (int unit = 0; unit < n; ++unit) {
      double mass[2] = {0, 0};
      for (bb::State x = 0; x < target.columns(); ++x) mass[bb::bit_of(x, unit)] += target(0, x);
      network->layers().biases()[unit] = std::clamp(std::log(mass[1]) - std::log(mass[0]), -sharpness, sharpness);
    }
    return {.network = std::move(network), .sharpness = sharpness, .free_parameters = plan.free_parameters};
  }
};

}  // namespace

int main(int argc, char** argv) {
  bb::Registry registry = bb::builtin_constructions();
  registry.add(std::make_shared<Marginals>());
  return bb::main(argc, argv, registry);
}
