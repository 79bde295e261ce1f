// Montúfar and Ay, "Refinements of universal approximation results for deep belief networks and restricted Boltzmann
// machines", as Montúfar cites it: an RBM with 2^(n-1) - 1 hidden units approximates every distribution on n bits.
//
// The cube is split into 2^(n-1) edges along one bit. The visible biases give one edge, and each hidden unit another
// (edge_rbm.hpp). For k > 0 the RBM models the joint of (y, x), on k + n bits. A budget goes to the heaviest edges,
// along whichever bit leaves the least mass out.

#include <cmath>
#include <utility>
#include <vector>

#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/edge_rbm.hpp"
#include "constructions/joint.hpp"
#include "constructions/outline.hpp"

namespace beliefbench::constructions {
namespace {

Outline rbm_outline(int k, int n, const Count& edges) {
  return {k, edges - 1, Count(k) + n, {}};
}

struct EdgeChoice {
  int pair_bit = 0;
  std::vector<State> states;
  std::vector<double> mass;
};

EdgeChoice every_edge(const Kernel& target) {
  EdgeChoice choice{0, {}, joint_mass(target)};
  for (State state = 0; state < choice.mass.size(); state += 2) choice.states.push_back(state);
  return choice;
}

EdgeChoice heaviest_edges(const Kernel& target, std::size_t most) {
  EdgeChoice best;
  double least_error = 2;
  for (int pair_bit = 0; pair_bit < target.k() + target.n(); ++pair_bit) {
    std::vector<State> states = heaviest_joint_states(target, most, pair_bit);
    if (states.size() > most) continue;
    const std::vector<bool> kept = kept_states(target, states, pair_bit);
    if (const double error = missed_mass(target, kept); error < least_error) {
      least_error = error;
      best = {pair_bit, std::move(states), joint_mass_on(target, kept)};
    }
  }
  return best;
}

class PlainRbm final : public PureConstruction {
 public:
  std::string name() const override { return "rbm"; }
  std::string summary() const override {
    return "restricted Boltzmann machine with a hidden unit for each pair of states (Montúfar and Ay 2011)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = blueprint_of(rbm_outline(k, n, Count::power_of_two(k + n - 1)), NetworkShape::kRbm);
    result.counting_bound = CountingBound::kHiddenUnitsRbm;
    result.origin = SizeOrigin::kPaper;
    result.credit = "Montúfar and Ay";
    result.parameter_formula = "(N + 1) 2^(N - 1) - 1, where N = n + k";
    result.build_bytes =
        result.closed_form->parameters.to_double() * sizeof(double) + std::ldexp(2.0 * sizeof(Edge), k + n - 1);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const int k = target.k();
    const int width = k + target.n();
    const Sizing sizing = [&](std::size_t edges) { return rbm_outline(k, target.n(), edges); };
    const std::size_t all = state_count(width - 1);
    const std::size_t most = affordable_steps(name(), options, input_blocks(k), all, sizing);
    const double w = choose_sharpness(sizing(all), options);
    const EdgeChoice choice = most == all ? every_edge(target) : heaviest_edges(target, most);
    std::vector<Edge> edges;
    edges.reserve(choice.states.size());
    for (const State state : choice.states) {
      edges.push_back({state, {choice.mass[state], choice.mass[state | unit_mask(choice.pair_bit)]}});
    }
    auto network =
        std::make_unique<StoredNetwork>(k, target.n(), edge_rbm(edges, width, choice.pair_bit, edges.size() - 1, w),
                                        std::vector{static_cast<std::size_t>(width)});
    return built_from(std::move(network), sizing(edges.size()), w);
  }
};

}  // namespace

std::shared_ptr<const Construction> rbm() {
  return std::make_shared<PlainRbm>();
}

}  // namespace beliefbench::constructions
