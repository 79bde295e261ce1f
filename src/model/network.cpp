#include "beliefbench/model/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "model/altered_network.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench {
namespace {

std::vector<std::size_t> widths_of(const Network& network, std::size_t first, std::size_t count) {
  std::vector<std::size_t> widths(count + 1);
  for (std::size_t index = 0; index <= count; ++index) widths[index] = network.width(first + index);
  return widths;
}

void check_rbm_shape(const Rbm& rbm, std::size_t top_width) {
  if (rbm.visible() != top_width) {
    throw InputError(fmt::format("the RBM has {} visible biases, but the first width is {}", rbm.visible(), top_width));
  }
  if (rbm.weights.size() != rbm.hidden() * rbm.visible()) {
    throw InputError(fmt::format("the RBM has {} weights, but {} hidden and {} visible units", rbm.weights.size(),
                                 rbm.hidden(), rbm.visible()));
  }
}

}  // namespace

void Network::fill(std::size_t first, std::size_t count, LayerBuffer& buffer) const {
  if (first > depth() || count > depth() - first) {
    throw std::out_of_range(fmt::format("{} layers from layer {} of a network of {}", count, first, depth()));
  }
  checkpoint();
  buffer.reset(widths_of(*this, first, count), has_exponents());
  if (count > 0) write_layers(first, buffer);
}

void check_shape(const Network& network) {
  if (network.k() < 0 || network.n() < 1) {
    throw InputError(fmt::format("a network needs k >= 0 and n >= 1, not k = {} and n = {}", network.k(), network.n()));
  }
  if (std::max(network.k(), network.n()) > kMaxNetworkBits) {
    throw TooLarge(fmt::format("the network has k = {} and n = {}, and each may be at most {}", network.k(),
                               network.n(), kMaxNetworkBits));
  }
  const auto k = static_cast<std::size_t>(network.k());
  const auto n = static_cast<std::size_t>(network.n());
  if (!network.columns.empty() && network.columns.size() != k + n)
    throw InputError(fmt::format("the network names {} columns, but k + n is {}", network.columns.size(), k + n));
  const std::size_t last = network.width(network.depth());
  if (const Rbm* rbm = network.rbm()) {
    check_rbm_shape(*rbm, network.width(0));
    if (last != k + n)
      throw InputError(fmt::format("the last width is {}, but under an RBM it is k + n = {}", last, k + n));
    return;
  }
  if (network.depth() == 0) throw InputError("a network without an RBM needs at least one layer");
  if (network.width(0) != k) {
    throw InputError(fmt::format("the first width is {}, but without an RBM it is k = {}", network.width(0), k));
  }
  if (last != n) throw InputError(fmt::format("the last width is {}, but without an RBM it is n = {}", last, n));
}

std::size_t layers_in_batch(const Network& network, std::size_t first, std::size_t parameters) {
  const std::size_t depth = network.depth();
  std::size_t end = first;
  for (std::size_t held = 0; end < depth; ++end) {
    held += std::max<std::size_t>(1, (network.width(end) + 1) * network.width(end + 1));
    if (held > parameters && end > first) break;
  }
  return end - first;
}

std::unique_ptr<Network> shared_view(std::shared_ptr<const Network> network) {
  return std::make_unique<AlteredNetwork>(std::move(network), [](std::size_t, std::span<const Parameters>) {});
}

StoredNetwork::StoredNetwork(int k, int n, std::optional<Rbm> rbm, std::vector<std::size_t> widths, bool with_exponents)
    : k_(k), n_(n), rbm_(std::move(rbm)), widths_(std::move(widths)) {
  if (widths_.empty()) throw InputError("a network needs at least one width");
  check_shape(*this);
  layers_.reset(widths_, with_exponents);
}

StoredNetwork StoredNetwork::copy_of(const Network& network) {
  StoredNetwork copy(network.k(), network.n(), network.rbm() != nullptr ? std::optional(*network.rbm()) : std::nullopt,
                     widths_of(network, 0, network.depth()), network.has_exponents());
  if (network.depth() > 0) network.write_layers(0, copy.layers_);
  copy.columns = network.columns;
  return copy;
}

void StoredNetwork::write_layers(std::size_t first, LayerBuffer& buffer) const {
  const Layer start = layers_[first];
  std::copy_n(start.weights.data(), buffer.weights().size(), buffer.weights().data());
  std::copy_n(start.exponents.data(), buffer.exponents().size(), buffer.exponents().data());
  std::copy_n(start.biases.data(), buffer.biases().size(), buffer.biases().data());
}

}  // namespace beliefbench
