// This project's answer to Le Roux and Bengio's question of how many parameters are needed: the target's dimension, and
// a share more that tends to 0.
//
// Each bit of x takes three layers. The first decodes a, the low half of the bits known so far. The second has a unit
// for each value b of the high half, whose weights from the decoders are the bit's logits given (a, b). The third takes
// the OR of those draws. Splitting a table's address in two is Lupanov's idea, from circuit complexity.

#include <algorithm>
#include <cmath>
#include <utility>

#include "constructions/builtin.hpp"
#include "constructions/lookup/table.hpp"

namespace beliefbench::constructions {

namespace {

int width_after_bit(int k, int n, int bit) {
  return bit + 1 == n ? n : k + bit + 1;
}

/// The size of a that needs the fewest parameters. Beside the table, a decoder costs 2m + 1, and a draw m + 1 and one
/// for each unit below it.
int best_low_bits(int k, int n, int bit) {
  const int m = k + bit;
  const auto cost = [&](int low) {
    return std::ldexp(2 * m + 1, low - m / 2) + std::ldexp(m + 1 + width_after_bit(k, n, bit), m - low - m / 2);
  };
  return std::min({std::max(m / 2 - 1, 0), m / 2, (m + 1) / 2}, [&](int a, int b) { return cost(a) < cost(b); });
}

Outline lookup_outline(int k, int n) {
  Outline outline{k, std::nullopt, k, {}};
  for (int bit = 0; bit < n; ++bit) {
    const int m = k + bit;
    const int low = best_low_bits(k, n, bit);
    outline.stretches.push_back({Count::power_of_two(low) + m});
    outline.stretches.push_back({Count::power_of_two(m - low) + m});
    outline.stretches.push_back({width_after_bit(k, n, bit)});
  }
  return outline;
}

class LookupNetwork final : public Network {
 public:
  LookupNetwork(LookupTable table, const Outline& outline) : table_(std::move(table)), widths_(1, table_.k()) {
    for (const Stretch& stretch : outline.stretches) widths_.push_back(stretch.width.narrow());
  }

  int k() const override { return table_.k(); }
  int n() const override { return table_.n(); }
  std::size_t depth() const override { return widths_.size() - 1; }
  std::size_t width(std::size_t level) const override { return widths_[level]; }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) write_layer(first + index, buffer.edit(index));
  }

 private:
  void write_layer(std::size_t position, const MutableLayer& layer) const {
    const auto bit = static_cast<int>(position / 3);
    const int m = k() + bit;
    const int low = best_low_bits(k(), n(), bit);
    if (position % 3 == 2) {
      table_.write_copies(layer, position + 1 == depth() ? k() : 0, layer.units - 1);
      table_.write_any(layer, layer.units - 1, m);
      return;
    }
    table_.write_copies(layer, 0, m);
    for (std::size_t unit = m; unit < layer.units; ++unit) {
      if (position % 3 == 0) {
        table_.write_decoder(layer, unit, low, unit - m);
      } else {
        table_.write_draw(layer, unit, m, low, unit - m, m);
      }
    }
  }

  LookupTable table_;
  std::vector<std::size_t> widths_;
};

class Lookup final : public PureConstruction {
 public:
  std::string name() const override { return "lookup"; }
  std::string summary() const override {
    return "feed-forward network that draws each bit from a table in its weights (this project)";
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = lookup_blueprint(k, n, lookup_outline(k, n));
    result.parameter_formula = "2^k (2^n - 1) + O(N 2^(N / 2)), where N = n + k";
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const Outline outline = lookup_outline(target.k(), target.n());
    require_affordable(name(), options, outline);
    LookupTable table(target, outline, options);
    const double w = table.sharpness();
    return built_lookup(std::make_unique<LookupNetwork>(std::move(table), outline), w);
  }
};

}  // namespace

std::shared_ptr<const Construction> lookup() {
  return std::make_shared<Lookup>();
}

}  // namespace beliefbench::constructions
