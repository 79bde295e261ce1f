#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "hdf5/reader.hpp"
#include "io/network_columns.hpp"
#include "io/network_format.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

using network_format::Offsets;

constexpr std::int64_t kMaxFileWidth = std::int64_t{1} << 30;
constexpr std::size_t kMaxFileParameters = std::size_t{1} << 48;
constexpr std::size_t kLayersPerMark = 64;

void read_finite(const hdf5::Dataset& dataset, std::size_t first, std::span<double> values) {
  dataset.read_exactly(first, values);
  const auto bad = std::find_if(values.begin(), values.end(), [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  dataset.refuse(fmt::format("holds {} at index {}, but every weight and bias must be finite",
                             std::isnan(*bad) ? "NaN" : "an infinity", first + (bad - values.begin())));
}

std::vector<double> read_all_finite(const hdf5::Dataset& dataset) {
  std::vector<double> values(dataset.size());
  read_finite(dataset, 0, values);
  return values;
}

/// Reads whole numbers from `least` to `most` into a narrower type.
template <class Integer>
void read_bounded(const hdf5::Dataset& dataset, std::size_t first, std::span<Integer> values, std::int64_t least,
                  std::int64_t most) {
  std::vector<std::int64_t> batch;
  for (std::size_t done = 0; done < values.size();) {
    batch.resize(std::min(network_format::kBatchValues, values.size() - done));
    dataset.read(first + done, std::span(batch));
    for (const std::int64_t value : batch) {
      if (value < least || value > most) {
        dataset.refuse(
            fmt::format("holds {} at index {}, out of the range {} to {}", value, first + done, least, most));
      }
      values[done++] = static_cast<Integer>(value);
    }
  }
}

class FileNetwork final : public Network {
 public:
  explicit FileNetwork(const std::filesystem::path& path) : path_(path), reader_(path) {
    using namespace network_format;
    reader_.expect_format(network_file_format(), kWidths);
    k_ = read_bits("k", 0);
    n_ = read_bits("n", 1);
    if (reader_.has(kRbmWeights) || reader_.has(kHiddenBiases) || reader_.has(kVisibleBiases)) rbm_ = read_rbm();
    const Offsets totals = read_widths();
    try {
      check_shape(*this);
    } catch (const InputError& error) {
      refuse_file(path, fmt::format("mismatched shapes in {}: {}", kWidths, error.what()));
    }
    weights_ = open_array(kWeights, totals.weights);
    biases_ = open_array(kBiases, totals.biases);
    if (reader_.has(kExponents)) exponents_ = open_array(kExponents, totals.weights);
    columns = read_columns(reader_, k_ + n_);
  }

  int k() const override { return k_; }
  int n() const override { return n_; }
  const Rbm* rbm() const override { return rbm_ ? &*rbm_ : nullptr; }
  std::size_t depth() const override { return widths_.size() - 1; }
  std::size_t width(std::size_t level) const override { return widths_[level]; }
  bool has_exponents() const override { return exponents_.has_value(); }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    Offsets start = marks_[first / kLayersPerMark];
    for (std::size_t layer = first - first % kLayersPerMark; layer < first; ++layer) {
      start.pass_layer(width(layer), width(layer + 1));
    }
    if (weights_) read_finite(*weights_, start.weights, buffer.weights());
    if (biases_) read_finite(*biases_, start.biases, buffer.biases());
    if (exponents_) read_bounded(*exponents_, start.weights, buffer.exponents(), -kMaxExponent, kMaxExponent);
  }

 private:
  int read_bits(const std::string& name, int least) const {
    const std::optional<double> value = reader_.number(name);
    if (!value) refuse_file(path_, fmt::format("the root attribute '{}' is missing", name));
    if (!(*value >= least && *value <= kMaxNetworkBits) || *value != std::floor(*value)) {
      refuse_file(path_, fmt::format("the attribute '{}' is {}, but must be a whole number from {} to {}", name, *value,
                                     least, kMaxNetworkBits));
    }
    return static_cast<int>(*value);
  }

  hdf5::Dataset open_flat(const std::string& name) const {
    hdf5::Dataset dataset = reader_.dataset(name);
    dataset.require_flat();
    return dataset;
  }

  // An array that would be empty may be left out: not every tool can write one.
  std::optional<hdf5::Dataset> open_array(const std::string& name, std::size_t size) const {
    if (size == 0 && !reader_.has(name)) return std::nullopt;
    hdf5::Dataset dataset = open_flat(name);
    if (dataset.size() != size) {
      dataset.refuse(
          fmt::format("has a mismatched shape: {} values, where the widths call for {}", dataset.size(), size));
    }
    return dataset;
  }

  Rbm read_rbm() const {
    using namespace network_format;
    Rbm rbm{{}, read_all_finite(open_flat(kHiddenBiases)), read_all_finite(open_flat(kVisibleBiases))};
    const hdf5::Dataset weights = reader_.dataset(kRbmWeights);
    if (weights.size() != rbm.hidden() * rbm.visible() ||
        (weights.shape() != std::vector<hsize_t>{rbm.hidden(), rbm.visible()} && !weights.is_flat())) {
      weights.refuse(fmt::format("has a mismatched shape: {}, where the biases call for {} hidden by {} visible",
                                 weights.shape_text(), rbm.hidden(), rbm.visible()));
    }
    rbm.weights = read_all_finite(weights);
    return rbm;
  }

  Offsets read_widths() {
    const hdf5::Dataset dataset = open_flat(network_format::kWidths);
    if (dataset.size() == 0) dataset.refuse("is empty, but must hold one width more than there are layers");
    widths_.resize(dataset.size());
    read_bounded(dataset, 0, std::span(widths_), 0, kMaxFileWidth);
    Offsets totals;
    for (std::size_t layer = 0; layer < depth(); ++layer) {
      if (layer % kLayersPerMark == 0) marks_.push_back(totals);
      totals.pass_layer(width(layer), width(layer + 1));
      if (totals.weights > kMaxFileParameters)
        dataset.refuse("is too large: it calls for over the limit of 2^48 weights");
    }
    return totals;
  }

  std::filesystem::path path_;
  hdf5::Reader reader_;
  int k_ = 0;
  int n_ = 0;
  std::optional<Rbm> rbm_;
  std::vector<std::uint32_t> widths_;
  std::vector<Offsets> marks_;  ///< Where every kLayersPerMark-th layer starts.
  std::optional<hdf5::Dataset> weights_;
  std::optional<hdf5::Dataset> biases_;
  std::optional<hdf5::Dataset> exponents_;
};

}  // namespace

std::unique_ptr<Network> open_network_file(const std::filesystem::path& path) {
  return std::make_unique<FileNetwork>(path);
}

}  // namespace beliefbench
