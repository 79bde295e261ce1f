#include "beliefbench/study/file_construction.hpp"

#include <fmt/format.h>

#include <utility>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "results/record.hpp"

namespace beliefbench {

namespace {

template <class Value>
void chain_hash(std::string& hash, std::span<const Value> values) {
  hash = text_id(hash + text_id({reinterpret_cast<const char*>(values.data()), values.size_bytes()}));
}

// Not of the file's bytes, which hold the time of writing and whatever else its maker chose.
std::string weights_hash(const Network& network) {
  constexpr std::size_t kParametersAtOnce = 1 << 16;
  std::string hash = fmt::format("{} {}", network.k(), network.n());
  if (const Rbm* rbm = network.rbm()) {
    for (const auto* part : {&rbm->weights, &rbm->hidden_biases, &rbm->visible_biases}) chain_hash<double>(hash, *part);
  }
  LayerBuffer buffer;
  for (std::size_t first = 0; first < network.depth(); first += buffer.size()) {
    network.fill(first, layers_in_batch(network, first, kParametersAtOnce), buffer);
    std::vector<std::size_t> widths;
    for (std::size_t index = 0; index < buffer.size(); ++index) widths.push_back(buffer[index].units);
    chain_hash<std::size_t>(hash, widths);
    chain_hash<double>(hash, buffer.weights());
    chain_hash<std::int32_t>(hash, buffer.exponents());
    chain_hash<double>(hash, buffer.biases());
  }
  for (const BitColumn& column : network.columns) {
    hash = text_id(fmt::format("{}\n{}\n{}\n{} {}\n{}\n{}\n{}", hash, column.name, column.part, column.position,
                               column.among, column.values[0], column.values[1], column.counts));
  }
  return hash;
}

void require_shape(const Network& network, KernelShape shape) {
  if (shape == KernelShape{network.k(), network.n()}) return;
  throw Unsupported(fmt::format("the network has k = {} and n = {}, but the target has k = {} and n = {}", network.k(),
                                network.n(), shape.k, shape.n));
}

void require_budget(const Network& network, const BuildOptions& options) {
  const std::int64_t parameters = size_of(network).parameters;
  if (parameters <= options.budget.value_or(parameters)) return;
  throw Unsupported(fmt::format("the network has {} parameters, over the {} of {}", parameters, field_name("budget"),
                                *options.budget));
}

class FileConstruction final : public Construction {
 public:
  explicit FileConstruction(std::string path)
      : path_(std::move(path)), network_(open_network_file(path_)), size_(size_of(*network_)) {}

  std::string name() const override { return std::string(kNetworkFilePrefix) + path_; }
  std::string summary() const override { return "The network in a file"; }
  std::string content_hash() const override { return weights_hash(*network_); }
  std::optional<KernelShape> only_shape() const override { return KernelShape{network_->k(), network_->n()}; }
  BitColumns columns() const override { return network_->columns; }

  Blueprint blueprint(int k, int n) const override {
    require_shape(*network_, {k, n});
    Blueprint blueprint;
    blueprint.size = size_;
    blueprint.joint = network_->rbm() != nullptr;
    blueprint.universal = false;
    blueprint.takes_samples = true;
    return blueprint;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    require_shape(*network_, {target.k(), target.n()});
    return as_it_is(options);
  }

  BuiltNetwork build_from_samples(const Samples& /*samples*/, const BuildOptions& options) const override {
    return as_it_is(options);
  }

 private:
  BuiltNetwork as_it_is(const BuildOptions& options) const {
    require_budget(*network_, options);
    if (options.sharpness)
      throw Unsupported("a network file has its weights, so it takes no " + field_name("sharpness"));
    return {.network = shared_view(network_), .sharpness = std::numeric_limits<double>::quiet_NaN()};
  }

  std::string path_;
  std::shared_ptr<const Network> network_;
  NetworkSize size_;
};

}  // namespace

void require_fit(const Network& network, const Kernel& target, const BuildOptions& options) {
  require_shape(network, {target.k(), target.n()});
  require_budget(network, options);
}

void add_network_files(Registry& registry) {
  registry.add_family(std::string(kNetworkFilePrefix) + "PATH", [](std::string_view path) {
    if (path.empty()) throw InputError("file:PATH lacks the path of a network file");
    return std::make_shared<FileConstruction>(std::string(path));
  });
}

}  // namespace beliefbench
