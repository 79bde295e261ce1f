#include "beliefbench/reporting/network_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "beliefbench/text/parse.hpp"
#include "model/unit_names.hpp"

namespace beliefbench {

namespace {

struct ShownWeight {
  double value = 0;
  std::int32_t exponent = 0;

  std::string text() const {
    const double whole = std::ldexp(value, exponent);
    return value == 0 || std::isnormal(whole) ? fmt::format("{:.4g}", whole + 0.0)
                                              : fmt::format("{:.4g}*2^{}", value, exponent);
  }
};

/// The weights between two rows of named units.
struct ShownLayer {
  std::string title;
  std::vector<std::string> above;
  std::vector<std::string> units;
  std::vector<double> biases;
  /// By unit, then by the unit above.
  std::vector<ShownWeight> weights = {};
  /// Only an RBM has these, and no direction.
  std::optional<std::vector<double>> biases_above = {};
};

std::vector<std::string> names_at(const Network& network, std::size_t level) {
  std::vector<std::string> names(network.width(level));
  for (std::size_t unit = 0; unit < names.size(); ++unit) names[unit] = unit_name(network, level, unit);
  return names;
}

ShownLayer shown_rbm(const Network& network) {
  const Rbm& rbm = *network.rbm();
  ShownLayer shown{"RBM (undirected)", {}, names_at(network, 0), rbm.visible_biases, {}, rbm.hidden_biases};
  for (std::size_t hidden = 0; hidden < rbm.hidden(); ++hidden) shown.above.push_back(rbm_unit_name(hidden));
  for (std::size_t visible = 0; visible < rbm.visible(); ++visible) {
    for (std::size_t hidden = 0; hidden < rbm.hidden(); ++hidden)
      shown.weights.push_back({rbm.weights[hidden * rbm.visible() + visible]});
  }
  return shown;
}

ShownLayer shown_layer(const Network& network, std::size_t index) {
  LayerBuffer buffer;
  network.fill(index, 1, buffer);
  const Layer layer = buffer[0];
  ShownLayer shown{fmt::format("Layer {}", index),
                   names_at(network, index),
                   names_at(network, index + 1),
                   {layer.biases.begin(), layer.biases.end()}};
  for (std::size_t unit = 0; unit < layer.units; ++unit) {
    for (std::size_t input = 0; input < layer.inputs; ++input)
      shown.weights.push_back({layer.row(unit)[input], layer.exponent(unit, input)});
  }
  return shown;
}

void require_small(const Network& network, std::int64_t parameters) {
  const std::size_t most = std::max(kMostShownParameters, kShownParametersAColumn * (network.k() + network.n()));
  if (std::cmp_less_equal(parameters, most)) return;
  throw TooLarge(
      fmt::format("that is {} weights and biases, and at most {} are shown; choose fewer with {}, or a smaller network",
                  parameters, most, field_name("layers")));
}

std::vector<ShownLayer> shown_layers(const Network& network, std::vector<std::int64_t> layers) {
  check_shape(network);
  const auto depth = static_cast<std::int64_t>(network.depth());
  if (layers.empty()) {
    require_small(network, size_of(network).parameters);
    layers.resize(std::max<std::int64_t>(depth, 1));
    std::iota(layers.begin(), layers.end(), 0);
  }
  std::ranges::sort(layers);
  layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
  // A range that runs past the end shows what there is.
  if (layers.front() < 0 || layers.front() >= std::max<std::int64_t>(depth, 1)) {
    throw InputError(fmt::format("{}: there is no layer {}; the network has {} directed layer(s), counted from 0",
                                 field_name("layers"), layers.front(), depth));
  }
  const Rbm* const rbm = layers.front() == 0 ? network.rbm() : nullptr;
  std::erase_if(layers, [&](std::int64_t index) { return index >= depth; });
  std::size_t parameters = rbm != nullptr ? rbm->weights.size() + rbm->hidden() + rbm->visible() : 0;
  for (const std::int64_t index : layers) parameters += (network.width(index) + 1) * network.width(index + 1);
  require_small(network, static_cast<std::int64_t>(parameters));

  std::vector<ShownLayer> shown;
  if (rbm != nullptr) shown.push_back(shown_rbm(network));
  for (const std::int64_t index : layers) shown.push_back(shown_layer(network, index));
  return shown;
}

Sheet weight_sheet(const ShownLayer& layer) {
  const auto cell = [](const ShownWeight& weight) { return SheetCell::real(weight.value).shown_as(weight.text()); };
  Sheet sheet{layer.title, {{"unit"}, {"bias"}}};
  for (const std::string& name : layer.above) sheet.columns.push_back({name});
  for (std::size_t unit = 0; unit < layer.units.size(); ++unit) {
    std::vector<SheetCell>& row =
        sheet.rows.emplace_back(std::vector{SheetCell::text(layer.units[unit]), cell({layer.biases[unit]})});
    for (std::size_t input = 0; input < layer.above.size(); ++input)
      row.push_back(cell(layer.weights[unit * layer.above.size() + input]));
  }
  if (layer.biases_above) {
    std::vector<SheetCell>& row = sheet.rows.emplace_back(std::vector{SheetCell::text("bias"), SheetCell::missing()});
    for (const double bias : *layer.biases_above) row.push_back(cell({bias}));
  }
  return sheet;
}

/// One row of the drawing, which invisible edges keep in order.
std::string dot_row(const std::vector<std::string>& names, const std::vector<double>* biases) {
  if (names.empty()) return "";
  std::string text = "  { rank=same;\n";
  for (std::size_t unit = 0; unit < names.size(); ++unit) {
    const std::string bias = biases != nullptr ? "\\n" + ShownWeight{(*biases)[unit]}.text() : "";
    const bool is_seen = names[unit].starts_with('x') || names[unit].starts_with('y');
    text +=
        fmt::format("    {0} [label=\"{0}{1}\"{2}];\n", names[unit], bias, is_seen ? ", fillcolor=\"#DDDDDD\"" : "");
  }
  return text + (names.size() > 1 ? fmt::format("    {} [style=invis];\n", joined(names, " -> ")) : "") + "  }\n";
}

std::string dot_of(const std::vector<ShownLayer>& layers) {
  std::string text =
      "digraph network {\n"
      "  label=\"A unit shows its bias; inputs and outputs are grey.\\nBlue weights are positive, orange ones negative "
      "and dashed.\";\n"
      "  fontname=Arial; fontsize=10; ranksep=0.8; nodesep=0.6;\n"
      "  node [shape=circle, style=filled, fillcolor=white, fontname=Arial, fontsize=10];\n"
      "  edge [fontname=Arial, fontsize=9, arrowsize=0.6];\n";
  const std::vector<std::string>* drawn_last = nullptr;
  for (const ShownLayer& layer : layers) {
    if (drawn_last == nullptr || *drawn_last != layer.above)
      text += dot_row(layer.above, layer.biases_above ? &*layer.biases_above : nullptr);
    text += dot_row(layer.units, &layer.biases);
    drawn_last = &layer.units;
    // Keeps the rows apart even if every weight between them is 0.
    if (!layer.weights.empty())
      text += fmt::format("  {} -> {} [style=invis];\n", layer.above.front(), layer.units.front());
    for (std::size_t index = 0; index < layer.weights.size(); ++index) {
      const ShownWeight& weight = layer.weights[index];
      if (weight.value == 0) continue;
      text += fmt::format("  {0} -> {1} [label=\" {2}\", color=\"{3}\", fontcolor=\"{3}\"{4}{5}];\n",
                          layer.above[index % layer.above.size()], layer.units[index / layer.above.size()],
                          weight.text(), weight.value > 0 ? "#0072B2" : "#D55E00",
                          weight.value > 0 ? "" : ", style=dashed", layer.biases_above ? ", dir=none" : "");
    }
  }
  return text + "}\n";
}

}  // namespace

std::string show_network(const Network& network, std::string_view format, std::vector<std::int64_t> layers) {
  parse_choice(format, field_name("format"), kNetworkFormats);
  const std::vector<ShownLayer> shown = shown_layers(network, std::move(layers));
  if (format == "dot") return dot_of(shown);
  std::vector<Sheet> sheets(shown.size());
  std::ranges::transform(shown, sheets.begin(), weight_sheet);
  sheets.back().notes = {
      describe(network) + ".",
      "A unit is on with probability 1 / (1 + e^-z), where z is its bias plus its weights from the units that are on."};
  return render(sheets, parse_format(format));
}

std::string describe(const Network& network) {
  const NetworkSize size = size_of(network);
  return fmt::format("{} with k = {} and n = {}: {} parameters in {} layer{} of up to {} units",
                     network.rbm() == nullptr ? "A feed-forward network"
                     : network.depth() == 0   ? "An RBM"
                                              : "A belief network under an RBM",
                     network.k(), network.n(), size.parameters, size.layers, size.layers == 1 ? "" : "s",
                     size.max_width);
}

}  // namespace beliefbench
