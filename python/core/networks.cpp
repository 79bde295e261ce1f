#include <fmt/format.h>

#include <optional>
#include <tuple>
#include <utility>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/reporting/network_view.hpp"
#include "beliefbench/simulation/draw.hpp"
#include "beliefbench/text/parse.hpp"
#include "call.hpp"
#include "convert.hpp"

namespace beliefbench::python {

namespace {

using Exponents = py::array_t<std::int32_t, py::array::c_style | py::array::forcecast>;
using LayerArrays = std::tuple<Reals, Reals, std::optional<Exponents>>;
using ColumnParts =
    std::tuple<std::string, std::string, std::int64_t, std::int64_t, std::array<std::string, 2>, std::string>;
using RbmArrays = std::tuple<Reals, Reals, Reals>;

template <class Array, class Value>
void copy_exactly(const Array& array, std::span<Value> place) {
  if (std::cmp_not_equal(array.size(), place.size())) throw InputError("the arrays of a layer do not fit together");
  std::copy_n(array.data(), place.size(), place.begin());
}

HeldNetwork make_network(int k, int n, const std::optional<RbmArrays>& rbm_arrays,
                         const std::vector<std::size_t>& widths, const std::vector<LayerArrays>& layers,
                         const std::vector<ColumnParts>& columns) {
  if (widths.size() != layers.size() + 1) throw InputError("there must be one width more than there are layers");
  std::optional<Rbm> rbm;
  if (rbm_arrays) {
    const auto flat = [](const Reals& array) { return std::vector(array.data(), array.data() + array.size()); };
    rbm = Rbm{flat(std::get<0>(*rbm_arrays)), flat(std::get<1>(*rbm_arrays)), flat(std::get<2>(*rbm_arrays))};
  }
  const bool has_exponents =
      std::ranges::any_of(layers, [](const LayerArrays& each) { return std::get<2>(each).has_value(); });
  auto network = std::make_shared<StoredNetwork>(k, n, std::move(rbm), widths, has_exponents);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const auto& [weights, biases, exponents] = layers[index];
    const MutableLayer layer = network->layers().edit(index);
    copy_exactly(weights, layer.weights);
    copy_exactly(biases, layer.biases);
    if (exponents) copy_exactly(*exponents, layer.exponents);
  }
  for (const auto& [name, part, position, among, values, counts] : columns)
    network->columns.push_back({name, part, position, among, values, counts});
  return {network};
}

// A small file is read at once and closed, since other tools may not open a file that HDF5 holds.
HeldNetwork load(const std::string& path) {
  constexpr std::int64_t kMostHeldParameters = 1 << 24;
  std::shared_ptr<const Network> network = open_network_file(path);
  if (size_of(*network).parameters > kMostHeldParameters) return {network};
  return {std::make_shared<StoredNetwork>(StoredNetwork::copy_of(*network))};
}

py::tuple layer_arrays(const HeldNetwork& held, std::size_t index) {
  LayerBuffer buffer;
  held.network->fill(index, 1, buffer);
  const Layer layer = buffer[0];
  py::object exponents = py::none();
  if (!layer.exponents.empty()) exponents = to_array(layer.exponents, {layer.units, layer.inputs});
  return py::make_tuple(to_array(layer.weights, {layer.units, layer.inputs}), to_array(layer.biases, {layer.units}),
                        exponents);
}

py::object rbm_arrays(const HeldNetwork& held) {
  const Rbm* const rbm = held.network->rbm();
  if (rbm == nullptr) return py::none();
  return py::make_tuple(to_array<double>(rbm->weights, {rbm->hidden(), rbm->visible()}),
                        to_array<double>(rbm->hidden_biases, {rbm->hidden()}),
                        to_array<double>(rbm->visible_biases, {rbm->visible()}));
}

std::vector<std::size_t> widths_of(const HeldNetwork& held) {
  std::vector<std::size_t> widths(held.network->depth() + 1);
  for (std::size_t level = 0; level < widths.size(); ++level) widths[level] = held.network->width(level);
  return widths;
}

std::vector<ColumnParts> columns_of(const HeldNetwork& held) {
  std::vector<ColumnParts> columns;
  for (const auto& [name, part, position, among, values, counts] : held.network->columns)
    columns.emplace_back(name, part, position, among, values, counts);
  return columns;
}

py::tuple draw(const HeldNetwork& held, std::int64_t count, std::uint64_t seed, bool hidden,
               const std::string& max_memory) {
  Call call;
  const DrawOptions options{count, seed, hidden,
                            static_cast<double>(parse_memory_size(max_memory, field_name("max_memory"))),
                            call.stop_requested()};
  const Words columns = drawn_columns(*held.network, hidden);
  // In a narrower type a sum of samples, or 2 x - 1, would wrap round.
  using Bit = std::int64_t;
  if (static_cast<double>(count) * static_cast<double>(sizeof(Bit) * columns.size()) > options.max_bytes) {
    throw TooLarge(
        fmt::format("{} samples of {} units need more than {}", count, columns.size(), field_name("max_memory")));
  }
  py::array_t<Bit> bits({static_cast<std::size_t>(count), columns.size()});
  Bit* next = bits.mutable_data();
  call.run([&] {
    draw_samples(*held.network, options,
                 [&](std::span<const std::uint8_t> rows) { next = std::ranges::copy(rows, next).out; });
  });
  return py::make_tuple(columns, bits);
}

}  // namespace

void bind_networks(py::module_& module) {
  const py::call_guard<Call::WithoutGil> without_gil;
  py::class_<HeldNetwork>(module, "Network")
      .def(py::init(&make_network))
      .def_property_readonly("k", [](const HeldNetwork& held) { return held.network->k(); })
      .def_property_readonly("n", [](const HeldNetwork& held) { return held.network->n(); })
      .def_property_readonly("depth", [](const HeldNetwork& held) { return held.network->depth(); })
      .def(
          "parameters", [](const HeldNetwork& held) { return size_of(*held.network).parameters; }, without_gil)
      .def("widths", widths_of, without_gil)
      .def("layer", layer_arrays)
      .def("rbm", rbm_arrays)
      .def("columns", columns_of)
      .def(
          "describe", [](const HeldNetwork& held) { return describe(*held.network); }, without_gil)
      .def(
          "show",
          [](const HeldNetwork& held, const std::string& format, const std::vector<std::int64_t>& layers) {
            return show_network(*held.network, format, layers);
          },
          without_gil)
      .def("draw", draw);
  module.def("load", load, without_gil);
  module.attr("max_exponent") = kMaxExponent;
}

}  // namespace beliefbench::python
