// With its hidden units summed out, an RBM gives the visible state v the weight
//
//   exp(visible_biases'v) times the product over hidden units of (1 + exp(logit(v))).
//
// The factors are multiplied up for as long as a double can hold them, so a state costs about one log(), not one a
// unit.

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "beliefbench/numerics/sigmoid.hpp"
#include "fitting/product_table.hpp"
#include "fitting/rbm_kernels.hpp"
#include "fitting/stage.hpp"

namespace beliefbench::fitting {
namespace {

constexpr int kMostRbmLaneBits = 9;
constexpr std::size_t kBlocksPerCheckpoint = 8;
// How far the logarithm of a product may stray from 0.
constexpr double kProductRange = 690;
static_assert(kProductRange > SplitLogits::kWidestSpread);

class RbmStage final : public Stage {
 public:
  RbmStage(int visible, std::size_t hidden, Checkpoint checkpoint)
      : visible_(visible),
        hidden_(hidden),
        logits_(visible, hidden, std::clamp(visible, kLeastRbmLaneBits, kMostRbmLaneBits)),
        products_(logits_.lanes(), 1.0),
        scratch_(logits_.blocks() * logits_.lanes()),
        checkpoint_(std::move(checkpoint)) {}

  std::size_t parameter_count() const override { return logits_.parameter_count() + visible_; }

  void forward(std::span<const double> parameters, Level, Level below) override {
    logits_.set(parameters);
    write_visible_terms(parameters.last(visible_));
    for (std::size_t block = 0; block < logits_.blocks(); ++block) add_hidden_terms(block);
    const auto end = scratch_.begin() + std::ssize(below.mass);
    std::fill(end, scratch_.end(), std::numeric_limits<double>::lowest());
    const double scale = 1 / exponentiate(scratch_, *std::max_element(scratch_.begin(), end));
    std::transform(scratch_.begin(), end, below.mass.begin(), [&](double weight) { return weight * scale; });
  }

  void backward(Level, Level below, std::span<double> gradient) override {
    // The derivative by the logarithm of each state's weight, which also moves the normalising sum.
    const double total = std::reduce(below.flow.begin(), below.flow.end());
    for (State state = 0; state < below.flow.size(); ++state) {
      scratch_[state] = below.flow[state] - total * below.mass[state];
    }
    std::fill(scratch_.begin() + std::ssize(below.flow), scratch_.end(), 0.0);
    logits_.clear_slopes();
    for (std::size_t block = 0; block < logits_.blocks(); ++block) {
      const std::span<const double> flows = enter_block(block);
      for (std::size_t unit = 0; unit < hidden_; ++unit) {
        logits_.add_block_slope(unit, block, add_slopes(unit, block, flows));
      }
    }
    logits_.write_gradient(gradient);
    for (int unit = visible_ - 1; unit >= 0; --unit) {
      gradient.last(visible_)[unit] = sum_out_highest_bit(scratch_.data(), state_count(unit));
    }
  }

 private:
  std::span<double> enter_block(std::size_t block) {
    if ((block + 1) % kBlocksPerCheckpoint == 0) checkpoint_();
    return std::span(scratch_).subspan(block * logits_.lanes(), logits_.lanes());
  }

  void write_visible_terms(std::span<const double> biases) {
    scratch_[0] = 0;
    for (int unit = 0; unit < visible_; ++unit) {
      const std::size_t size = state_count(unit);
      const double bias = biases[unit];
      for (State state = 0; state < size; ++state) scratch_[size + state] = scratch_[state] + bias;
    }
  }

  void add_hidden_terms(std::size_t block) {
    const std::span<double> logs = enter_block(block);
    double log_scale = 0;
    double range = 0;
    for (std::size_t unit = 0; unit < hidden_; ++unit) {
      if (logits_.steep(unit)) {
        for (std::size_t lane = 0; lane < logs.size(); ++lane) logs[lane] += softplus(logits_.logit(unit, block, lane));
        continue;
      }
      // A unit's factor lies between exp(-spread) and 2.
      const double reach = std::max(logits_.spread(unit), std::numbers::ln2);
      if (range + reach > kProductRange) {
        move_into_logs(products_, 0, logs.data());
        range = 0;
      }
      const ScaledOdds odds = logits_.odds(unit, block);
      multiply_by_odds_sum(odds, products_);
      log_scale += odds.log_scale;
      range += reach;
    }
    move_into_logs(products_, log_scale, logs.data());
  }

  double add_slopes(std::size_t unit, std::size_t block, std::span<const double> flows) {
    double* slopes = logits_.lane_slopes(unit);
    if (!logits_.steep(unit)) return add_hidden_slopes(logits_.odds(unit, block), flows, slopes);
    double total = 0;
    for (std::size_t lane = 0; lane < flows.size(); ++lane) {
      const double slope = flows[lane] * sigmoid(logits_.logit(unit, block, lane));
      slopes[lane] += slope;
      total += slope;
    }
    return total;
  }

  int visible_;
  std::size_t hidden_;
  SplitLogits logits_;
  std::vector<double> products_;
  /// One number for each visible state, padded to whole blocks.
  std::vector<double> scratch_;
  Checkpoint checkpoint_;
};

}  // namespace

std::unique_ptr<Stage> make_rbm_stage(int visible, std::size_t hidden, Checkpoint checkpoint) {
  return std::make_unique<RbmStage>(visible, hidden, std::move(checkpoint));
}

}  // namespace beliefbench::fitting
