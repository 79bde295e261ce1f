// Montúfar, "Universal approximation of Markov kernels by shallow stochastic feedforward networks", Theorem 6 and
// Proposition 7: one hidden layer of 2^(k-1) (2^n - 1) units, or 2^n - 1 at k = 0, approximates every kernel, under an
// output layer that does not depend on the target.
//
// Unit l of the active block, for 1 <= l < 2^n, is on with odds p(l) / (p(0) + ... + p(l - 1)), so it is the last unit
// on with probability p(l). Column l of the output layer is w 2^(l+1) (bin(l) - 1/2) and the bias is -w, so the output
// is the number of that unit. From n = 10 these weights overflow a double, and carry their own exponents.
//
// Under a budget the columns spell the heaviest states, so the output layer then depends on the target too.

#include <utility>

#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/shallow/shallow_network.hpp"

namespace beliefbench::constructions {
namespace {

class MontufarFixed final : public PureConstruction {
 public:
  std::string name() const override { return "montufar-fixed"; }
  std::string summary() const override {
    return "one hidden layer under fixed output weights (Montúfar 2015, Theorem 6 and Proposition 7)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = fixed_output_blueprint(k, n, full_hidden_units(k, n));
    result.origin = SizeOrigin::kPaper;
    result.credit = k == 0 ? "Montúfar, Proposition 7" : "Montúfar, Theorem 6";
    result.parameter_formula = k == 0 ? "(n + 1) (2^n - 1) + n" : "(n + k + 1) 2^(k - 1) (2^n - 1) + n";
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const int k = target.k();
    const Sizing sizing = [&](std::size_t hidden) { return shallow_outline(k, target.n(), hidden); };
    const std::size_t all = full_hidden_units(k, target.n()).narrow();
    const std::size_t hidden = affordable_steps(name(), options, 1, all, sizing);
    const double w = choose_sharpness(sizing(all), options);
    ShallowPlan plan = hidden == all ? full_plan(k, target.n()) : first_units(heaviest_units(target, hidden), hidden);
    for_each_block(plan.units,
                   [&](std::span<HiddenUnit> block) { set_block_logits(block, plan.first_code, target, w); });
    const Outline outline = sizing(plan.units.size());
    BuiltNetwork built = built_from(shallow_network(k, target.n(), std::move(plan), w), outline, w);
    if (hidden == all) built.free_parameters = static_cast<std::int64_t>(all) * (k + 1);
    return built;
  }
};

}  // namespace

std::shared_ptr<const Construction> montufar_fixed() {
  return std::make_shared<MontufarFixed>();
}

}  // namespace beliefbench::constructions
