// Given the state h above, a layer is a product distribution, so with its units split into a high and a low half
//
//   q(row, high, low) = sum over h of A(row, high; h) B(low; h),
//
// where A also carries the mass of h in that row. This is a matrix product of which only the wanted entries are taken.
// With g = flow / q, the flows through A and B are A times (g B) and B times (g' A), and summing them over the states
// in which a unit is on, or off, gives the derivative by its logit.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "beliefbench/numerics/sigmoid.hpp"
#include "fitting/layer_kernels.hpp"
#include "fitting/stage.hpp"

namespace beliefbench::fitting {
namespace {

constexpr std::size_t kStripsPerCheckpoint = 16;

/// The wanted states as the entries of a matrix whose rows are the states of one half.
struct Half {
  SparsePattern pattern;
  /// For each entry, its place among the wanted states, and g there.
  std::vector<std::uint32_t> places;
  std::vector<double> weights;
  std::vector<Strip> products;
  std::vector<Strip> flows;
};

template <class RowOf, class ColumnOf>
Half make_half(std::span<const State> states, std::size_t rows, RowOf row_of, ColumnOf column_of) {
  Half half;
  half.pattern.starts.resize(rows + 1);
  half.pattern.columns.resize(states.size());
  half.places.resize(states.size());
  half.weights.resize(states.size());
  half.products.resize(rows);
  half.flows.resize(rows);
  for (const State state : states) ++half.pattern.starts[row_of(state) + 1];
  std::partial_sum(half.pattern.starts.begin(), half.pattern.starts.end(), half.pattern.starts.begin());
  std::vector<std::uint32_t> next = half.pattern.starts;
  for (std::size_t place = 0; place < states.size(); ++place) {
    const std::uint32_t entry = next[row_of(states[place])]++;
    half.pattern.columns[entry] = static_cast<std::uint32_t>(column_of(states[place]));
    half.places[entry] = static_cast<std::uint32_t>(place);
  }
  return half;
}

class LayerStage final : public Stage {
 public:
  LayerStage(int row_bits, int inputs, int units, std::span<const State> states, Checkpoint checkpoint)
      : rows_(state_count(row_bits)),
        inputs_(inputs),
        low_units_(std::min(units, (row_bits + units) / 2)),
        high_units_(units - low_units_),
        used_lanes_(std::min(kStripLanes, state_count(inputs))),
        logits_(inputs, units, kStripBits),
        odds_(units),
        slopes_(units),
        checkpoint_(std::move(checkpoint)) {
    const auto high_of = [&](State state) { return state >> low_units_; };
    const auto low_of = [&](State state) { return state & (state_count(low_units_) - 1); };
    high_ = make_half(states, rows_ << high_units_, high_of, low_of);
    low_ = make_half(states, state_count(low_units_), low_of, high_of);
  }

  std::size_t parameter_count() const override { return logits_.parameter_count(); }

  void forward(std::span<const double> parameters, Level above, Level below) override {
    logits_.set(parameters);
    std::fill(below.mass.begin(), below.mass.end(), 0.0);
    for (std::size_t block = 0; block < logits_.blocks(); ++block) {
      tabulate(block, above);
      add_inner_products(high_.pattern, high_.products.data(), low_.products.data(), below.mass.data());
    }
  }

  void backward(Level above, Level below, std::span<double> gradient) override {
    for (std::size_t place = 0; place < below.mass.size(); ++place) {
      high_.weights[place] = below.flow[place] / std::max(below.mass[place], kLeastMass);
    }
    for (std::size_t entry = 0; entry < low_.places.size(); ++entry) {
      low_.weights[entry] = high_.weights[low_.places[entry]];
    }
    logits_.clear_slopes();
    for (std::size_t block = 0; block < logits_.blocks(); ++block) {
      // A lone block's tables are still there from forward().
      if (logits_.blocks() > 1) tabulate(block, above);
      differentiate(block, above);
    }
    logits_.write_gradient(gradient);
  }

 private:
  std::span<const StripOdds> low_odds() const { return std::span(odds_).first(low_units_); }
  std::span<const StripOdds> high_odds() const { return std::span(odds_).subspan(low_units_); }
  std::size_t start_of(std::size_t row, std::size_t block) const { return (row << inputs_) + block * kStripLanes; }

  void find_odds(std::size_t unit, std::size_t block) {
    if (!logits_.steep(unit)) return normalise_odds(logits_.odds(unit, block), odds_[unit]);
    for (std::size_t lane = 0; lane < kStripLanes; ++lane) {
      const UnitOdds odds = unit_odds(logits_.logit(unit, block, lane));
      odds_[unit].off.lanes[lane] = odds.off;
      odds_[unit].on.lanes[lane] = odds.on;
    }
  }

  /// Fills A and B for one block of states above.
  void tabulate(std::size_t block, Level above) {
    if ((block + 1) % kStripsPerCheckpoint == 0) checkpoint_();
    for (std::size_t unit = 0; unit < odds_.size(); ++unit) find_odds(unit, block);
    std::fill_n(low_.products[0].lanes, kStripLanes, 1.0);
    expand_products(low_odds(), low_.products.data());
    for (std::size_t row = 0; row < rows_; ++row) {
      // Spare lanes start as zeros, and products keep them so.
      Strip* table = &high_.products[row << high_units_];
      std::copy_n(&above.mass[start_of(row, block)], used_lanes_, table->lanes);
      expand_products(high_odds(), table);
    }
  }

  void differentiate(std::size_t block, Level above) {
    gather_flows(high_.pattern, high_.weights.data(), high_.products.data(), low_.products.data(), high_.flows.data());
    gather_flows(low_.pattern, low_.weights.data(), low_.products.data(), high_.products.data(), low_.flows.data());
    std::fill(slopes_.begin(), slopes_.end(), Strip{});
    fold_flows(low_odds(), low_.flows.data(), slopes_.data());
    for (std::size_t row = 0; row < rows_; ++row) {
      Strip* flows = &high_.flows[row << high_units_];
      fold_flows(high_odds(), flows, slopes_.data() + low_units_);
      std::copy_n(flows->lanes, used_lanes_, &above.flow[start_of(row, block)]);
    }
    for (std::size_t unit = 0; unit < slopes_.size(); ++unit) {
      logits_.add_block_slope(unit, block, add_strip(slopes_[unit], logits_.lane_slopes(unit)));
    }
  }

  std::size_t rows_;
  int inputs_;
  int low_units_;
  int high_units_;
  std::size_t used_lanes_;
  SplitLogits logits_;
  std::vector<StripOdds> odds_;
  std::vector<Strip> slopes_;
  Half high_;
  Half low_;
  Checkpoint checkpoint_;
};

}  // namespace

std::unique_ptr<Stage> make_layer_stage(int row_bits, int inputs, int units, std::span<const State> states,
                                        Checkpoint checkpoint) {
  return std::make_unique<LayerStage>(row_bits, inputs, units, states, std::move(checkpoint));
}

}  // namespace beliefbench::fitting
