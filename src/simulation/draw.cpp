#include "beliefbench/simulation/draw.hpp"

#include <fmt/format.h>

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <numeric>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "model/unit_names.hpp"
#include "numerics/checkpoint.hpp"
#include "simulation/rbm_draw.hpp"

namespace beliefbench {

namespace {

using simulation::UnitsOn;

// Each block of samples has random numbers of its own, so that threads can take any.
constexpr std::size_t kSamplesPerBlock = 64;

// Montúfar's weights span thousands of binary digits, and the large ones cancel. Summed from the largest down in 192
// bits, a term is lost only beside a sum that all the rest cannot undo.
double wide_logit(const Layer& layer, std::size_t unit, const UnitsOn& above) {
  namespace mp = boost::multiprecision;
  using Wide = mp::number<mp::cpp_bin_float<192, mp::digit_base_2, void, std::int64_t>, mp::et_off>;
  std::vector<Wide> terms{layer.biases[unit]};
  for (const std::uint32_t input : above)
    terms.push_back(ldexp(Wide(layer.row(unit)[input]), layer.exponent(unit, input)));
  std::ranges::sort(terms, [](const Wide& a, const Wide& b) { return abs(a) > abs(b); });
  const Wide certain = 1000;
  return static_cast<double>(std::clamp(std::accumulate(terms.begin(), terms.end(), Wide()), -certain, certain));
}

double logit_given(const Layer& layer, std::size_t unit, const UnitsOn& above) {
  double sum = layer.biases[unit];
  double size = std::abs(sum);
  for (const std::uint32_t input : above) {
    const double weight = layer.row(unit)[input];
    const double term = layer.exponents.empty() ? weight : std::ldexp(weight, layer.exponent(unit, input));
    sum += term;
    size += std::abs(term);
  }
  constexpr double kPlainSize = 1e6;
  return size <= kPlainSize ? sum : wide_logit(layer, unit, above);
}

/// Takes some samples down the network together, so that each layer is made once for them all.
class Descent {
 public:
  Descent(const Network& network, const DrawOptions& options, const simulation::RbmDraw* rbm, std::size_t columns)
      : network_(network), options_(options), rbm_(rbm), columns_(columns) {}

  std::span<const std::uint8_t> draw(std::size_t first_sample, std::size_t count) {
    bits_.assign(count * columns_, 0);
    states_.assign(count, {});
    randoms_.clear();
    const std::uint64_t stream = Random(options_.seed).bits();
    for (std::size_t sample = 0; sample < count; sample += kSamplesPerBlock)
      randoms_.emplace_back(stream + (first_sample + sample) / kSamplesPerBlock);

    std::size_t hidden_column = network_.k() + network_.n();
    for_each_sample([&](std::size_t sample, Random& random) { draw_top(sample, hidden_column, random); });
    if (rbm_ != nullptr) hidden_column += network_.rbm()->hidden() + network_.width(0);
    constexpr std::size_t kParametersAtOnce = 1 << 14;
    LayerBuffer buffer;
    for (std::size_t first = 0; first < network_.depth(); first += buffer.size()) {
      network_.fill(first, layers_in_batch(network_, first, kParametersAtOnce), buffer);
      for_each_sample(
          [&](std::size_t sample, Random& random) { draw_layers(sample, first, buffer, hidden_column, random); });
      hidden_column += buffer.biases().size();
    }
    return bits_;
  }

 private:
  template <class Visit>
  void for_each_sample(Visit visit) {
    parallel_blocks(states_.size(), kSamplesPerBlock, [&](std::size_t begin, std::size_t end) {
      for (std::size_t sample = begin; sample < end; ++sample) visit(sample, randoms_[begin / kSamplesPerBlock]);
    });
  }

  void write(std::size_t sample, std::size_t first_column, const UnitsOn& units) {
    for (const std::uint32_t unit : units) bits_[sample * columns_ + first_column + unit] = 1;
  }

  void write_level(std::size_t sample, std::size_t level, std::size_t hidden_column) {
    if (level == network_.depth()) return write(sample, rbm_ != nullptr ? 0 : network_.k(), states_[sample]);
    if (options_.hidden) write(sample, hidden_column, states_[sample]);
  }

  void draw_top(std::size_t sample, std::size_t hidden_column, Random& random) {
    if (rbm_ == nullptr) {
      for (int unit = 0; unit < network_.k(); ++unit) {
        if (simulation::draw_unit(0, random)) states_[sample].push_back(unit);
      }
      return write(sample, 0, states_[sample]);
    }
    UnitsOn hidden;
    rbm_->draw(random, hidden, states_[sample]);
    if (options_.hidden) write(sample, hidden_column, hidden);
    write_level(sample, 0, hidden_column + network_.rbm()->hidden());
  }

  void draw_layers(std::size_t sample, std::size_t first, const LayerBuffer& buffer, std::size_t hidden_column,
                   Random& random) {
    UnitsOn below;
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const Layer layer = buffer[index];
      below.clear();
      for (std::uint32_t unit = 0; unit < layer.units; ++unit) {
        if (simulation::draw_unit(logit_given(layer, unit, states_[sample]), random)) below.push_back(unit);
      }
      states_[sample].swap(below);
      write_level(sample, first + index + 1, hidden_column);
      hidden_column += layer.units;
    }
  }

  const Network& network_;
  const DrawOptions& options_;
  const simulation::RbmDraw* rbm_;
  std::size_t columns_;
  std::vector<std::uint8_t> bits_;
  std::vector<UnitsOn> states_;
  std::vector<Random> randoms_;
};

}  // namespace

std::vector<std::string> drawn_columns(const Network& network, bool hidden) {
  check_shape(network);
  std::vector<std::string> names;
  const auto add_level = [&](std::size_t level) {
    for (std::size_t unit = 0; unit < network.width(level); ++unit) names.push_back(unit_name(network, level, unit));
  };
  const Rbm* const rbm = network.rbm();
  if (rbm == nullptr) add_level(0);
  add_level(network.depth());
  if (!hidden) return names;
  constexpr std::int64_t kMostHiddenColumns = 1 << 22;
  if (const std::int64_t units = size_of(network).hidden_units; units > kMostHiddenColumns) {
    throw TooLarge(fmt::format("{}: the network has {} hidden units, over the limit of {}", field_name("hidden"), units,
                               kMostHiddenColumns));
  }
  for (std::size_t unit = 0; rbm != nullptr && unit < rbm->hidden(); ++unit) names.push_back(rbm_unit_name(unit));
  for (std::size_t level = rbm != nullptr ? 0 : 1; level < network.depth(); ++level) add_level(level);
  return names;
}

void draw_samples(const Network& network, const DrawOptions& options,
                  const std::function<void(std::span<const std::uint8_t>)>& take) {
  if (options.count < 1) throw InputError(fmt::format("{}: '{}' is below 1", field_name("count"), options.count));
  const CheckpointScope stoppable([&] {
    if (options.stop_requested && options.stop_requested()) throw Cancelled();
  });
  const std::size_t columns = drawn_columns(network, options.hidden).size();
  std::optional<simulation::RbmDraw> rbm;
  if (network.rbm() != nullptr) rbm.emplace(*network.rbm(), options.max_bytes);

  constexpr std::size_t kBitsAtOnce = 1 << 26;
  const std::size_t widest = std::max<std::size_t>(columns, size_of(network).max_width);
  const std::size_t at_once =
      kSamplesPerBlock * std::clamp<std::size_t>(kBitsAtOnce / kSamplesPerBlock / widest, 1, 256);
  const auto count = static_cast<std::size_t>(options.count);
  Descent descent(network, options, rbm ? &*rbm : nullptr, columns);
  for (std::size_t first = 0; first < count; first += at_once)
    take(descent.draw(first, std::min(at_once, count - first)));
}

}  // namespace beliefbench
