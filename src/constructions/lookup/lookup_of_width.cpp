// `lookup` at any width W > n + k, in at most 2^(n + k + 2) / (W - n - k)^2 + 2n + 1 layers after the input.
//
// A layer holds the m known bits, the new bit so far, and W - m - 1 spare units. A step of two layers decodes a in
// those, and then draws for as many values of b as fit. At most one draw of all steps is on, so the next layer takes
// the OR of the draws and the bit so far.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "constructions/builtin.hpp"
#include "constructions/lookup/table.hpp"

namespace beliefbench::constructions {

namespace {

/// How the bit after m known ones is drawn.
struct BitPlan {
  int low;
  /// In one step.
  std::int64_t draws;
  std::int64_t width;

  BitPlan(int m, std::int64_t most_width) {
    const std::int64_t spare = most_width - m - 1;
    low = std::min(m, std::ilogb(static_cast<double>(spare)));
    draws = std::min(Count(spare), Count::power_of_two(m - low)).narrow();
    width = m + 1 + std::max(std::int64_t{1} << low, draws);
  }
};

Outline stepped_outline(int k, int n, std::int64_t width) {
  if (width <= k + n) throw Unsupported(fmt::format("lookup:{} needs a width above n + k = {}", width, k + n));
  Outline outline{k, std::nullopt, k, {}};
  for (int m = k; m < k + n; ++m) {
    const BitPlan plan(m, width);
    outline.stretches.push_back({plan.width, divide_up(Count::power_of_two(m - plan.low), plan.draws) * 2});
  }
  outline.stretches.push_back({n});
  return outline;
}

class SteppedLookupNetwork final : public Network {
 public:
  SteppedLookupNetwork(LookupTable table, const Outline& outline, std::int64_t most_width) : table_(std::move(table)) {
    for (int bit = 0; bit < table_.n(); ++bit) {
      plans_.emplace_back(table_.k() + bit, most_width);
      starts_.push_back(starts_.back() + outline.stretches[bit].layers.narrow());
    }
  }

  int k() const override { return table_.k(); }
  int n() const override { return table_.n(); }
  std::size_t depth() const override { return starts_.back() + 1; }
  std::size_t width(std::size_t level) const override {
    if (level == 0) return k();
    return level == depth() ? n() : plans_[bit_at(level - 1)].width;
  }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    for (std::size_t index = 0; index < buffer.size(); ++index) {
      const MutableLayer layer = buffer.edit(index);
      const int bit = bit_at(first + index);
      const std::size_t place = first + index - starts_[bit];
      if (bit == n()) {
        table_.write_copies(layer, k(), n() - 1);
        table_.write_any(layer, n() - 1, k() + n() - 1);
      } else if (place % 2 == 0) {
        write_decoders(layer, bit, place == 0);
      } else {
        write_draws(layer, bit, place / 2);
      }
    }
  }

 private:
  int bit_at(std::size_t position) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, position) - starts_.begin()) - 1;
  }

  void write_decoders(const MutableLayer& layer, int bit, bool is_first) const {
    const int m = k() + bit;
    const int low = plans_[bit].low;
    // The bit before is then still spread over all inputs from m - 1 on, of which at most one is on.
    const bool is_spread = is_first && bit > 0;
    table_.write_idle(layer, m);
    table_.write_copies(layer, 0, m);
    if (is_spread) table_.write_any(layer, m - 1, m - 1);
    if (!is_first) table_.write_any(layer, m, m);
    for (State a = 0; a < state_count(low); ++a) {
      table_.write_decoder(layer, m + 1 + a, low, a);
      const std::span<double> row = layer.row(m + 1 + a);
      if (is_spread) std::ranges::fill(row.subspan(m), row[m - 1]);
    }
  }

  void write_draws(const MutableLayer& layer, int bit, std::size_t step) const {
    const int m = k() + bit;
    const BitPlan& plan = plans_[bit];
    table_.write_idle(layer, m + 1);
    table_.write_copies(layer, 0, m + 1);
    const State first = step * plan.draws;
    for (State b = first; b < std::min<State>(first + plan.draws, state_count(m - plan.low)); ++b)
      table_.write_draw(layer, m + 1 + b - first, m, plan.low, b, m + 1);
  }

  LookupTable table_;
  std::vector<BitPlan> plans_;
  /// The first layer of each bit, and then the last layer.
  std::vector<std::size_t> starts_{0};
};

class LookupOfWidth final : public PureConstruction {
 public:
  explicit LookupOfWidth(std::int64_t width) : width_(width) {}

  std::string name() const override { return fmt::format("lookup:{}", width_); }
  std::string summary() const override {
    return fmt::format("lookup in layers of at most {} units, a part of the table at a time (this project)", width_);
  }

  Blueprint blueprint(int k, int n) const override {
    Blueprint result = lookup_blueprint(k, n, stepped_outline(k, n, width_));
    result.parameter_formula = "at most W (W + 1) (2^(N + 2) / (W - N)^2 + 2n + 1), where N = n + k";
    return result;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    const Outline outline = stepped_outline(target.k(), target.n(), width_);
    require_affordable(name(), options, outline);
    LookupTable table(target, outline, options);
    const double w = table.sharpness();
    return built_lookup(std::make_unique<SteppedLookupNetwork>(std::move(table), outline, width_), w);
  }

 private:
  std::int64_t width_;
};

}  // namespace

std::shared_ptr<const Construction> lookup_of_width(std::int64_t width) {
  return std::make_shared<LookupOfWidth>(width);
}

}  // namespace beliefbench::constructions
