#include "evaluation/renumbering.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/square_layer.hpp"
#include "evaluation/widest_level.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr int kMostUnits = SquareLayer::kMaxWidth;
constexpr std::uint8_t kNoSource = kMostUnits;

/// How closely each unit follows each input: the weight's share of its row, times its share of its column. The largest
/// weight alone would mislead where one input overrules many copies, as the flag of a jump does.
class Affinities {
 public:
  explicit Affinities(const Layer& layer) : layer_(layer) {
    column_shares_.fill(kFaint);
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      const std::span<const double> row = layer.row(unit);
      for (std::size_t input = 0; input < row.size(); ++input) column_shares_[input] += std::abs(row[input]);
    }
    for (double& share : std::span(column_shares_).first(layer.inputs)) share = 1 / share;
  }

  double of(std::size_t unit, std::size_t input) const {
    if (input >= layer_.inputs) return 0;
    const std::span<const double> row = layer_.row(unit);
    const auto size = [](double weight) { return std::abs(weight); };
    return liking(row[input], input) / std::transform_reduce(row.begin(), row.end(), kFaint, std::plus(), size);
  }

  /// Gives each unit an input of its own, while there are any: its favourite, unless another unit has more claim to it.
  /// If just one unit lost its favourite, as the flag of a jump does, returns the input that was left for it.
  std::uint8_t match(std::uint8_t* sources) const {
    std::array<std::uint8_t, kMostUnits> owners{};
    owners.fill(kNoSource);
    std::fill_n(sources, layer_.units, kNoSource);
    for (std::size_t unit = 0; unit < layer_.units && layer_.inputs > 0; ++unit) {
      const std::size_t input = favourite(layer_.row(unit));
      if (const std::uint8_t rival = owners[input]; rival != kNoSource) {
        if (of(rival, input) >= of(unit, input)) continue;
        sources[rival] = kNoSource;
      }
      owners[input] = static_cast<std::uint8_t>(unit);
      sources[unit] = static_cast<std::uint8_t>(input);
    }
    const bool has_flag = layer_.inputs == layer_.units && std::count(sources, sources + layer_.units, kNoSource) == 1;
    std::uint8_t left = kNoSource;
    for (std::size_t unit = 0, input = 0; unit < layer_.units; ++unit) {
      while (input < layer_.inputs && owners[input] != kNoSource) ++input;
      if (sources[unit] == kNoSource && input < layer_.inputs)
        sources[unit] = left = static_cast<std::uint8_t>(input++);
    }
    return has_flag ? left : kNoSource;
  }

 private:
  // Weights far under this decide nothing, even where they are a unit's only ones.
  static constexpr double kFaint = 4;

  double liking(double weight, std::size_t input) const { return weight * (weight * column_shares_[input]); }

  // The input's number rides in the lowest bits, so that the search has no branch.
  std::size_t favourite(std::span<const double> row) const {
    constexpr std::uint64_t kNumber = 31;
    double most = 0;
#pragma omp simd reduction(max : most)
    for (std::size_t input = 0; input < row.size(); ++input) {
      const auto bits = std::bit_cast<std::uint64_t>(1 + liking(row[input], input));
      const auto numbered = std::bit_cast<double>((bits & ~kNumber) | input);
      most = numbered > most ? numbered : most;
    }
    return std::bit_cast<std::uint64_t>(most) & kNumber;
  }

  const Layer& layer_;
  std::array<double, kMostUnits> column_shares_;
};

void copy_in_order(const double* from, const std::uint8_t* order, std::span<double> to) {
  for (double& value : to) value = from[*order++];
}

}  // namespace

bool RenumberedNetwork::would_help(const Layer& layer) {
  // A narrower layer is as quick by the dense product.
  constexpr std::size_t kLeastWidth = 7;
  // About what one swapped pair gains at the least, and more than a layer of unrelated weights does.
  constexpr double kClearGain = 0.25;
  const std::size_t width = std::max(layer.inputs, layer.units);
  if (width < kLeastWidth || width > kMostUnits) return false;
  const Affinities affinities(layer);
  std::array<std::uint8_t, kMostUnits> sources{};
  affinities.match(sources.data());
  const auto gain_over = [&](std::size_t offset) {
    double gain = 0;
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      if (sources[unit] != unit + offset)
        gain += affinities.of(unit, sources[unit]) - affinities.of(unit, unit + offset);
    }
    return gain;
  };
  return gain_over(0) > kClearGain && gain_over(width - layer.units) > kClearGain;
}

bool RenumberedNetwork::can_hold(const Network& network) {
  return !network.has_exponents() && widest_level(network, 0, network.depth() + 1) <= kMostUnits;
}

RenumberedNetwork::RenumberedNetwork(const Network& network)
    : network_(network),
      stride_(widest_level(network, 0, network.depth() + 1)),
      orders_((network.depth() + 1) * stride_) {
  std::vector<std::uint8_t> flags(network.depth());
  order_levels(match_layers(flags), flags);
  if (const Rbm* original = network.rbm()) {
    Rbm& rbm = rbm_.emplace(*original);
    copy_in_order(original->visible_biases.data(), orders_.data(), rbm.visible_biases);
    for (std::size_t at = 0; at < rbm.weights.size(); at += rbm.visible())
      copy_in_order(&original->weights[at], orders_.data(), std::span(rbm.weights).subspan(at, rbm.visible()));
  }
}

// For each layer and unit, the input that it follows. `flags` gets what match() returns.
std::vector<std::uint8_t> RenumberedNetwork::match_layers(std::span<std::uint8_t> flags) const {
  constexpr std::size_t kLayersATask = 256;
  constexpr std::size_t kLayersInCache = 8;
  std::vector<std::uint8_t> sources(network_.depth() * stride_);
  parallel_blocks(network_.depth(), kLayersATask, [&](std::size_t first, std::size_t end) {
    for (LayerBuffer buffer; first < end; first += buffer.size()) {
      network_.fill(first, std::min(kLayersInCache, end - first), buffer);
      for (std::size_t index = 0; index < buffer.size(); ++index)
        flags[first + index] = Affinities(buffer[index]).match(&sources[(first + index) * stride_]);
    }
  });
  return sources;
}

// From the outputs upwards, each unit's source takes that unit's place, and what no unit follows comes after. But units
// that carry the network's inputs along come first, as they do in the inputs' own level.
void RenumberedNetwork::order_levels(std::span<const std::uint8_t> sources, std::span<const std::uint8_t> flags) {
  const std::size_t depth = network_.depth();
  std::vector<std::uint8_t> carriers(network_.rbm() == nullptr ? network_.k() : 0);
  std::iota(carriers.begin(), carriers.end(), 0);
  for (std::size_t layer = 0; layer + 1 < depth && !carriers.empty(); ++layer) {
    const std::span<const std::uint8_t> followed = sources.subspan(layer * stride_, network_.width(layer + 1));
    for (std::uint8_t& unit : carriers)
      unit = static_cast<std::uint8_t>(std::ranges::find(followed, unit) - followed.begin());
    std::erase(carriers, followed.size());
  }
  for (std::size_t level = depth + 1; level-- > 0;) {
    std::uint8_t* place = &orders_[level * stride_];
    std::uint32_t placed = 1U << kNoSource;
    const auto add = [&](std::uint8_t unit) {
      if ((placed >> unit & 1U) == 0) *place++ = unit;
      placed |= 1U << unit;
    };
    if (level < depth && (level > 0 || network_.rbm() != nullptr)) {
      if (level + 1 == depth) std::ranges::for_each(carriers, add);
      for (const std::uint8_t unit : std::span(orders_).subspan((level + 1) * stride_, network_.width(level + 1)))
        add(sources[level * stride_ + unit]);
    }
    const std::size_t width = network_.width(level);
    for (std::size_t unit = 0; unit < width; ++unit) add(static_cast<std::uint8_t>(unit));
    // The lazy method wants a flag last. Where a damaged layer has moved it, one layer out of order saves all above it.
    if (level > 0 && level < depth && flags[level] != kNoSource && width == std::size_t{1} + k() + n())
      std::iter_swap(std::find(place - width, place, flags[level]), place - 1);
  }
}

void RenumberedNetwork::write_layers(std::size_t first, LayerBuffer& buffer) const {
  network_.write_layers(first, buffer);
  std::array<double, std::size_t{kMostUnits} * kMostUnits> original;
  for (std::size_t index = 0; index < buffer.size(); ++index) {
    const MutableLayer layer = buffer.edit(index);
    const std::uint8_t* inputs = &orders_[(first + index) * stride_];
    const std::uint8_t* units = inputs + stride_;
    std::ranges::copy(layer.weights, original.begin());
    for (std::size_t unit = 0; unit < layer.units; ++unit)
      copy_in_order(&original[units[unit] * layer.inputs], inputs, layer.row(unit));
    std::ranges::copy(layer.biases, original.begin());
    copy_in_order(original.data(), units, layer.biases);
  }
}

}  // namespace beliefbench::evaluation
