#include "beliefbench/verification/bounds.hpp"

#include <array>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/theory/lower_bounds.hpp"
#include "constructions/builtin.hpp"
#include "constructions/stars/star_cover.hpp"
#include "theory/quoted_bounds.hpp"

namespace beliefbench {
namespace {

Bound hidden_unit_bound(std::string name, std::string kind, std::string source, const Count& units) {
  Bound bound{std::move(name), std::move(kind), std::move(source)};
  bound.hidden_units = units;
  return bound;
}

Bound against(Bound bound, const std::string& measure, const Count& least) {
  const std::optional<Count>& upper = measure == "layers" ? bound.layers : bound.hidden_units;
  if (!upper) return bound;
  bound.measure = measure;
  bound.lower_bound = least;
  if (least > 0) bound.ratio = ratio(*upper, least);
  return bound;
}

std::vector<Bound> counting_bounds(int k, int n) {
  Bound dimension{"target-dimension", "lower-bound",
                  "D = 2^k (2^n - 1), the dimension of the set of kernels; any k and n"};
  dimension.parameters = target_dimension(k, n);
  Bound depth{"narrow-depth", "lower-bound",
              "L layers of width W have at most (L - 1) W (W + 1) + W parameters, which must reach D; any k and n"};
  depth.layers = least_narrow_layers(k, n);
  depth.max_width = Count(k) + n;
  const std::string range = " (Montúfar 2015, Proposition 5); stated for k >= 1, and the same count holds at k = 0";
  return {dimension,
          hidden_unit_bound("shallow-fixed", "lower-bound",
                            "floor(D / (k + 1)), for one hidden layer under fixed output weights" + range,
                            least_hidden_units_fixed(k, n)),
          hidden_unit_bound("shallow-trainable", "lower-bound",
                            "ceil((D - n) / (n + k + 1)), for one hidden layer with all weights free" + range,
                            least_hidden_units_trainable(k, n)),
          depth};
}

std::vector<Bound> distribution_bounds(int n) {
  const auto rbm = [&](std::string name, std::string source, const Count& units) {
    return against(hidden_unit_bound(std::move(name), "quoted", std::move(source), units), "hidden_units",
                   least_hidden_units_rbm(0, n));
  };
  Bound depth{"quoted-narrow-depth", "asymptotic",
              "2^n / (2 (n - b)) hidden layers of width n suffice, for b near log n (Montúfar and Ay 2011); here b is "
              "log2 n, rounded up, and the output is counted too; k = 0"};
  depth.layers = quoted_narrow_hidden_layers(n) + 1;
  depth.max_width = n;
  return {rbm("quoted-rbm", "2^(n - 1) - 1 suffice for an RBM (Montúfar and Ay 2011); k = 0", quoted_rbm(n)),
          rbm("quoted-rbm-stars",
              "2 (log n + 1) 2^n / (n + 1) - 1 suffice for an RBM (Montúfar and Rauh 2016), to 12 digits; k = 0",
              constructions::enough_stars(n)),
          against(depth, "layers", least_narrow_layers(0, n))};
}

std::vector<Bound> literature_bounds(int k, int n) {
  if (k == 0) return distribution_bounds(n);
  const std::string conditional = " suffice for a conditional RBM (Montúfar, Ay and Ghazi-Zahedi 2014); ";
  // A conditional RBM has as many parameters as a feed-forward network with the same hidden units.
  const Count least = least_hidden_units_trainable(k, n);
  std::vector<Bound> bounds{
      against(hidden_unit_bound("conditional-rbm", "quoted", "2^(k - 1) (2^n - 1)" + conditional + "k >= 1",
                                quoted_conditional_rbm(k, n)),
              "hidden_units", least),
      against(hidden_unit_bound("conditional-rbm-large-k", "asymptotic",
                                "2^k (2^n - 1 + 1/30) / 4" + conditional +
                                    "only for k large enough, which Montúfar 2015 does not quantify",
                                quoted_conditional_rbm_large_k(k, n)),
              "hidden_units", least)};
  if (k <= 2) return bounds;
  const std::string threshold =
      " for threshold units (Wenzel, Ay and Pasemann 2000); k > 2, deterministic targets only";
  bounds.push_back(hidden_unit_bound("threshold-least", "lower-bound", "sqrt(k^4 / 4 + 2^k) - k^2 / 2" + threshold,
                                     quoted_threshold_least(k)));
  bounds.push_back(against(hidden_unit_bound("threshold", "quoted", "n floor(3 2^k / (k + 2)) suffice" + threshold,
                                             quoted_threshold_enough(k, n)),
                           "hidden_units", quoted_threshold_least(k)));
  return bounds;
}

std::string size_kind(const Blueprint& blueprint) {
  constexpr std::array kEstimates{"estimate", "floor", "at-most"};
  if (blueprint.origin == SizeOrigin::kRefuted) return "refuted";
  return blueprint.exact ? "exact" : kEstimates.at(blueprint.estimate);
}

Bound construction_size(const Construction& construction, int k, int n) {
  const Blueprint blueprint = construction.blueprint(k, n);
  Bound bound{construction.name(), size_kind(blueprint), construction.summary()};
  if (!blueprint.parameter_formula.empty()) bound.source += "; parameters: " + blueprint.parameter_formula;
  if (!blueprint.note.empty()) bound.source += "; " + blueprint.note;
  if (blueprint.origin == SizeOrigin::kUser) bound.source += "; not known to be universal";
  const auto count = [&](Count ClosedForm::*exact, std::int64_t narrow) -> std::optional<Count> {
    if (blueprint.closed_form) return *blueprint.closed_form.*exact;
    return narrow < 0 ? std::nullopt : std::optional<Count>(narrow);
  };
  bound.layers = count(&ClosedForm::layers, blueprint.size.layers);
  bound.max_width = count(&ClosedForm::max_width, blueprint.size.max_width);
  bound.hidden_units = count(&ClosedForm::hidden_units, blueprint.size.hidden_units);
  bound.parameters = count(&ClosedForm::parameters, blueprint.size.parameters);
  if (!blueprint.is_universal()) return bound;
  if (bound.parameters) bound.parameter_ratio = ratio(*bound.parameters, target_dimension(k, n));
  return against(bound, bounded_column(blueprint.counting_bound),
                 least_size(blueprint.counting_bound, k, n, bound.max_width.value_or(0)));
}

}  // namespace

std::vector<Bound> bounds_at(const Registry& registry, int k, int n) {
  std::vector<Bound> bounds = counting_bounds(k, n);
  for (const std::string& name : registry.names()) {
    try {
      bounds.push_back(construction_size(*registry.get(name), k, n));
    } catch (const Unsupported&) {
      continue;  // It has no network at this size.
    }
  }
  // The narrowest of the family for which the depth is within a constant of its bound.
  if (registry.lists("lookup")) bounds.push_back(construction_size(*constructions::lookup_of_width(2 * (k + n)), k, n));
  for (Bound& bound : literature_bounds(k, n)) bounds.push_back(std::move(bound));
  return bounds;
}

}  // namespace beliefbench
