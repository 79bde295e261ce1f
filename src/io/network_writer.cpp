#include <algorithm>

#include "beliefbench/io/network_file.hpp"
#include "hdf5/writer.hpp"
#include "io/network_columns.hpp"
#include "io/network_format.hpp"

namespace beliefbench {
namespace {

using hdf5::Writer;

double payload_bytes(const Network& network, const network_format::Offsets& totals) {
  std::size_t doubles = totals.weights + totals.biases + network.depth();
  if (const Rbm* rbm = network.rbm()) doubles += rbm->weights.size() + rbm->hidden() + rbm->visible();
  const std::size_t exponents = network.has_exponents() ? totals.weights : 0;
  return static_cast<double>(doubles * sizeof(double) + exponents * sizeof(std::int32_t));
}

void write_rbm(Writer& writer, const Rbm& rbm) {
  using namespace network_format;
  writer.add_group(kRbm);
  writer.append(writer.add_dataset(kRbmWeights, Writer::kFloat64, {rbm.hidden(), rbm.visible()}), rbm.weights);
  writer.append(writer.add_dataset(kHiddenBiases, Writer::kFloat64, {rbm.hidden()}), rbm.hidden_biases);
  writer.append(writer.add_dataset(kVisibleBiases, Writer::kFloat64, {rbm.visible()}), rbm.visible_biases);
}

void write_widths(Writer& writer, const Network& network) {
  using namespace network_format;
  const std::size_t levels = network.depth() + 1;
  const auto dataset = writer.add_dataset(kWidths, Writer::kInt64, {levels});
  std::vector<std::int64_t> widths;
  for (std::size_t level = 0; level < levels;) {
    widths.resize(std::min(kBatchValues, levels - level));
    for (std::int64_t& width : widths) width = static_cast<std::int64_t>(network.width(level++));
    writer.append(dataset, widths);
  }
}

void write_directed_layers(Writer& writer, const Network& network, const network_format::Offsets& totals) {
  using namespace network_format;
  const auto weights = writer.add_dataset(kWeights, Writer::kFloat64, {totals.weights});
  const auto biases = writer.add_dataset(kBiases, Writer::kFloat64, {totals.biases});
  std::optional<Writer::DatasetId> exponents;
  if (network.has_exponents()) exponents = writer.add_dataset(kExponents, Writer::kInt32, {totals.weights});
  LayerBuffer buffer;
  for (std::size_t first = 0; first < network.depth(); first += buffer.size()) {
    network.fill(first, layers_in_batch(network, first, kBatchValues), buffer);
    writer.append(weights, buffer.weights());
    writer.append(biases, buffer.biases());
    if (exponents) writer.append(*exponents, buffer.exponents());
  }
}

}  // namespace

void write_network_file(const std::filesystem::path& path, const Network& network) {
  check_shape(network);
  network_format::Offsets totals;
  for (std::size_t layer = 0; layer < network.depth(); ++layer) {
    totals.pass_layer(network.width(layer), network.width(layer + 1));
  }
  Writer writer(path, network_file_format(), payload_bytes(network, totals));
  writer.set_attribute("k", std::int64_t{network.k()});
  writer.set_attribute("n", std::int64_t{network.n()});
  if (const Rbm* rbm = network.rbm()) write_rbm(writer, *rbm);
  writer.add_group(network_format::kLayers);
  write_widths(writer, network);
  write_directed_layers(writer, network, totals);
  write_columns(writer, network.columns);
  writer.commit();
}

}  // namespace beliefbench
