#include "constructions/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "beliefbench/model/errors.hpp"

namespace beliefbench::constructions {
namespace {

Count stochastic_units(const Outline& outline) {
  Count units = outline.rbm_hidden ? *outline.rbm_hidden + outline.top_width : Count(0);
  for (const Stretch& stretch : outline.stretches) units = units + stretch.width * stretch.layers;
  return units;
}

}  // namespace

ClosedForm closed_form_of(const Outline& outline) {
  ClosedForm form{outline.k > 0 ? 1 : 0, outline.top_width, 0, 0};
  if (outline.rbm_hidden) {
    const Count& hidden = *outline.rbm_hidden;
    form = {2, std::max(hidden, outline.top_width), 0, (hidden + 1) * outline.top_width + hidden};
  }
  Count above = outline.top_width;
  for (const Stretch& stretch : outline.stretches) {
    if (stretch.layers == 0) continue;
    const Count& width = stretch.width;
    form.layers = form.layers + stretch.layers;
    form.max_width = std::max(form.max_width, width);
    form.parameters = form.parameters + (above + 1) * width + (stretch.layers - 1) * (width + 1) * width;
    above = width;
  }
  form.hidden_units = stochastic_units(outline) - above;
  return form;
}

Blueprint blueprint_of(const Outline& outline, NetworkShape shape) {
  const ClosedForm form = closed_form_of(outline);
  Blueprint blueprint;
  blueprint.size = {form.layers.narrow(), form.max_width.narrow(), form.hidden_units.narrow(),
                    form.parameters.narrow()};
  blueprint.free_parameters = blueprint.size.parameters;
  blueprint.joint = outline.rbm_hidden.has_value();
  blueprint.closed_form = form;
  blueprint.shape = shape;
  blueprint.origin = SizeOrigin::kProject;
  blueprint.credit = "this project";
  return blueprint;
}

double sharpness_for_units(const Count& units, const BuildOptions& options) {
  if (options.sharpness) {
    if (*options.sharpness > 0 && *options.sharpness <= kMaxSharpness) return *options.sharpness;
    throw InputError(
        fmt::format("the sharpness is {}, but must be above 0 and at most {}", *options.sharpness, kMaxSharpness));
  }
  if (!(options.tolerance > 0))
    throw InputError(fmt::format("the tolerance is {}, but must be above 0", options.tolerance));
  return std::log(2 * units.to_double()) - std::log(std::min(options.tolerance, 1.0));
}

double choose_sharpness(const Outline& outline, const BuildOptions& options) {
  const int halvings = !options.sharpness && outline.rbm_hidden && outline.k > 0 ? outline.k + 1 : 0;
  return sharpness_for_units(stochastic_units(outline), options) + halvings * std::numbers::ln2;
}

std::size_t affordable_steps(std::string_view name, const BuildOptions& options, std::size_t least, std::size_t most,
                             const Sizing& sizing) {
  if (!options.budget) return most;
  const auto cost = [&](std::size_t steps) { return closed_form_of(sizing(steps)).parameters; };
  least = std::min(least, most);
  if (cost(least) > *options.budget) {
    throw Unsupported(fmt::format("a budget of {} parameters is too small: {} needs at least {} here", *options.budget,
                                  name, cost(least).to_string()));
  }
  while (least < most) {
    const std::size_t middle = most - (most - least) / 2;
    if (cost(middle) > *options.budget) {
      most = middle - 1;
    } else {
      least = middle;
    }
  }
  return least;
}

void require_affordable(std::string_view name, const BuildOptions& options, const Outline& outline) {
  affordable_steps(name, options, 1, 1, [&](std::size_t /*steps*/) { return outline; });
}

BuiltNetwork built_from(std::unique_ptr<Network> network, const Outline& outline, double sharpness) {
  return {std::move(network), sharpness, closed_form_of(outline).parameters.narrow()};
}

}  // namespace beliefbench::constructions
