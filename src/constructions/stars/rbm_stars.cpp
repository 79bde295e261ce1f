// Montúfar and Rauh, "Hierarchical models as marginals of hierarchical models": an RBM with
// 2 (log N + 1) 2^N / (N + 1) - 1 hidden units approximates every distribution on N bits. That is from their abstract;
// the cover and the weights here are this project's.
//
// log p is a polynomial in the bits, and a hidden unit adds the softplus of its logit to it. A star's unit is far below
// 0 unless all of its centre is on, and then far above, where softplus is linear. So it gives the terms of all its
// leaves at once, and spoils only that of its centre, which a later star or a visible bias gives.

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "constructions/builtin.hpp"
#include "constructions/joint.hpp"
#include "constructions/outline.hpp"
#include "constructions/stars/star_cover.hpp"

namespace beliefbench::constructions {

namespace {

Outline stars_outline(int k, int n, const Count& stars) {
  return {k, stars, Count(k) + n, {}};
}

/// K[S] for each set S of bits, such that log p(v) is the sum of K over the subsets of v.
std::vector<long double> interactions_of(const Kernel& target, double uniform_share) {
  const std::vector<double> mass = joint_mass(target);
  const double floor = uniform_share / static_cast<double>(mass.size());
  std::vector<long double> terms(mass.size());
  for (std::size_t set = 0; set < terms.size(); ++set) terms[set] = std::log((1 - uniform_share) * mass[set] + floor);
  for (std::size_t bit = 1; bit < terms.size(); bit *= 2) {
    for (std::size_t set = bit; set < terms.size(); set = (set + 1) | bit) terms[set] -= terms[set ^ bit];
  }
  return terms;
}

/// Fills the row, takes what the unit adds at its centre off `terms`, and returns the bias.
double write_star(std::span<double> row, Star star, std::vector<long double>& terms, double w) {
  double below = 0;
  double above = 0;
  for (std::uint32_t rest = star.leaves; rest != 0; rest &= rest - 1) {
    const int leaf = std::countr_zero(rest);
    row[leaf] = static_cast<double>(terms[star.centre | unit_mask(leaf)]);
    (row[leaf] < 0 ? below : above) += std::abs(row[leaf]);
  }
  // Whole numbers, so that the bias is exact.
  const double lift = std::ceil(w + below);
  const double gain = lift + std::ceil(w + above);
  for (std::uint32_t rest = star.centre; rest != 0; rest &= rest - 1) row[std::countr_zero(rest)] = gain;
  terms[star.centre] -= lift;
  return lift - gain * std::popcount(star.centre);
}

class RbmStars final : public PureConstruction {
 public:
  std::string name() const override { return "rbm-stars"; }
  std::string summary() const override {
    return "restricted Boltzmann machine whose hidden units each model many interactions (this project, within the "
           "bound of Montúfar and Rauh 2016)";
  }

  Blueprint blueprint(int k, int n) const override {
    const bool is_counted = k + n <= kMostCountedBits;
    Blueprint result = blueprint_of(
        stars_outline(
            k, n, is_counted ? Count(static_cast<std::int64_t>(counted_once<star_count>(k + n))) : enough_stars(k + n)),
        NetworkShape::kRbm);
    result.counting_bound = CountingBound::kHiddenUnitsRbm;
    result.credit = "this project, within Montúfar and Rauh's bound";
    result.exact = is_counted;
    result.estimate = Blueprint::kAtMost;
    result.parameter_formula = "at most (log N + 1) 2^(N + 1), where N = n + k";
    result.build_bytes = result.closed_form->parameters.to_double() * sizeof(double) +
                         std::ldexp(sizeof(double) + sizeof(long double), k + n);
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const std::size_t bits = target.k() + target.n();
    const std::vector<Star> stars = star_cover(static_cast<int>(bits));
    const auto units = static_cast<std::int64_t>(stars.size());
    const Outline outline = stars_outline(target.k(), target.n(), units);
    require_affordable(name(), options, outline);
    // The units get an eighth of the tolerance, and the uniform part a quarter. Less than a rounding is of no use.
    const std::int64_t leaky = std::max<std::int64_t>(units, 1);
    const double w = sharpness_for_units(4 * leaky, options);
    std::vector<long double> terms =
        interactions_of(target, std::clamp(2 * static_cast<double>(leaky) * std::exp(-w), 1e-17, 1.0));

    Rbm rbm{std::vector<double>(stars.size() * bits), {}, {}};
    for (std::size_t unit = 0; unit < stars.size(); ++unit)
      rbm.hidden_biases.push_back(write_star(std::span(rbm.weights).subspan(unit * bits, bits), stars[unit], terms, w));
    for (std::size_t bit = 1; bit < terms.size(); bit *= 2)
      rbm.visible_biases.push_back(static_cast<double>(terms[bit]));
    return built_from(std::make_unique<StoredNetwork>(target.k(), target.n(), std::move(rbm), std::vector{bits}),
                      outline, w);
  }
};

}  // namespace

std::shared_ptr<const Construction> rbm_stars() {
  return std::make_shared<RbmStars>();
}

}  // namespace beliefbench::constructions
