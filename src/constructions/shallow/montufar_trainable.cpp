// Montúfar, "Universal approximation of Markov kernels by shallow stochastic feedforward networks", Proposition 9: for
// n >= 2, one hidden layer of 2^(n-1) - 1 units approximates every distribution on n bits. Theorem 8 claims the same of
// 2^(k-1) (2^(n-1) - 1) units and kernels.
//
// Output bits 1 and up work as in montufar-fixed, on the pairs of states that differ in bit 0. Bit 0 stays soft, with a
// bias m_0 and weights m_l (the paper's mu). They are solved in order of l, so that E[sigma(m_0 + m_l + the sum of
// m_j z_j over j < l)] is the probability of bit 0 within pair l.
//
// In the paper's order the m_l explode on skewed targets, as each must outweigh all before it. Here the pairs are
// numbered by rising probability of bit 0, which keeps 0 <= m_l <= 2w.
//
// Theorem 8 is false: both inputs of a block share m_l, and all inputs share m_0. For k > 0 the network has the
// published shape and the shared weights are a compromise, with |m_l| <= 2w. At n = 2 it is the best there is for the
// worst input; beyond, it is the best that a short search finds.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "constructions/allocation.hpp"
#include "constructions/builtin.hpp"
#include "constructions/shallow/soft_fit.hpp"

namespace beliefbench::constructions {
namespace {

void require_two_bits(int n) {
  if (n < 2) throw Unsupported(fmt::format("montufar-trainable needs n >= 2, not n = {}", n));
}

/// The pairs that are fittest to come first: those in which bit 0 is rarest.
std::vector<State> first_pair_candidates(const Kernel& target, std::size_t count, double w) {
  std::vector<double> rarity(target.columns() / 2);
  for (State y = 0; y < target.rows(); ++y) {
    for (State code = 0; code < rarity.size(); ++code) rarity[code] -= pair_logit(target, y, code, w);
  }
  return heaviest(rarity, count);
}

SoftFit fit_every_pair(const Kernel& target, double w) {
  constexpr std::size_t kSearchedEntries = 256;
  const std::size_t tries = target.k() == 0 ? 1 : std::max<std::size_t>(1, kSearchedEntries / target.values().size());
  SoftFit best{{}, 2};
  for (const State first : first_pair_candidates(target, tries, w)) {
    SoftFit fit = fit_soft_bit(target, full_plan(target.k(), target.n() - 1, first), w);
    if (fit.error < best.error) best = std::move(fit);
  }
  return best;
}

/// At k = 0 any pair may come first, so the rarest of those that are kept does.
ShallowPlan rarest_first(ShallowPlan plan, const Kernel& target, double w) {
  const auto logit = [&](const HiddenUnit& unit) { return pair_logit(target, 0, unit.code, w); };
  HiddenUnit& rarest = *std::ranges::min_element(plan.units, {}, logit);
  if (logit(rarest) < pair_logit(target, 0, plan.first_code, w)) {
    plan.first_code = std::exchange(rarest.code, static_cast<std::uint32_t>(plan.first_code));
  }
  return plan;
}

SoftFit fit_heaviest_pairs(const Kernel& target, std::size_t most, double w) {
  const ShallowPlan wanted = heaviest_units(pair_masses(target), most);
  if (target.k() == 0) return fit_soft_bit(target, rarest_first(wanted, target, w), w);

  // One more unit can make a compromise worse. So that the error still never rises with the budget, take the best of a
  // ladder of sizes that does not depend on it, and pass over the rare one that beats the full network by luck.
  constexpr std::size_t kRungsPerDoubling = 4;
  constexpr double kNoise = 1e-10;
  const double full_error = fit_every_pair(target, w).error;
  SoftFit best = fit_soft_bit(target, first_units(wanted, 1), w);
  for (std::size_t size = 2; size <= most; size += std::max<std::size_t>(1, size / kRungsPerDoubling)) {
    SoftFit fit = fit_soft_bit(target, first_units(wanted, size), w);
    if (fit.error < best.error && fit.error >= full_error - kNoise) best = std::move(fit);
    if (size >= wanted.units.size()) break;
  }
  return best;
}

class MontufarTrainable final : public PureConstruction {
 public:
  std::string name() const override { return "montufar-trainable"; }
  std::string summary() const override {
    return "one hidden layer under tuned output weights (Montúfar 2015, Theorem 8 and Proposition 9)";
  }

  Blueprint blueprint(int k, int n) const override {
    require_two_bits(n);
    const Count hidden = full_hidden_units(k, n - 1);
    Blueprint result = blueprint_of(shallow_outline(k, n, hidden), NetworkShape::kOneHiddenLayer);
    result.counting_bound = CountingBound::kHiddenUnitsTrainable;
    result.origin = k == 0 ? SizeOrigin::kPaper : SizeOrigin::kRefuted;
    result.credit = k == 0 ? "Montúfar, Proposition 9" : "Montúfar, Theorem 8";
    if (k > 0) {
      result.note = "Theorem 8 is false: its proof tunes the output weights for each input, but inputs share them";
    }
    result.parameter_formula = k == 0 ? "(n + 1) (2^(n - 1) - 1) + n" : "(n + k + 1) 2^(k - 1) (2^(n - 1) - 1) + n";
    constexpr double kBytesPerUnit = 8 * sizeof(HiddenUnit);
    result.build_bytes = hidden.to_double() * kBytesPerUnit;
    result.extra_seconds = hidden.to_double() * (k == 0 ? 6e-6 : 4e-5);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    require_two_bits(target.n());
    const Sizing sizing = [&](std::size_t hidden) { return shallow_outline(target.k(), target.n(), hidden); };
    const std::size_t all = full_hidden_units(target.k(), target.n() - 1).narrow();
    const std::size_t hidden = affordable_steps(name(), options, 1, all, sizing);
    const double w = choose_sharpness(sizing(all), options);
    SoftFit fit = hidden == all ? fit_every_pair(target, w) : fit_heaviest_pairs(target, hidden, w);
    const Outline outline = sizing(fit.plan.units.size());
    return built_from(shallow_network(target.k(), target.n(), std::move(fit.plan), w), outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> montufar_trainable() {
  return std::make_shared<MontufarTrainable>();
}

}  // namespace beliefbench::constructions
