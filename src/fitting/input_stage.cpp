#include <algorithm>
#include <vector>

#include "fitting/product_table.hpp"
#include "fitting/stage.hpp"

namespace beliefbench::fitting {
namespace {

class InputStage final : public Stage {
 public:
  InputStage(int inputs, int units)
      : inputs_(inputs), units_(units), on_(state_count(inputs) * units), flow_when_on_(units) {}

  std::size_t parameter_count() const override { return static_cast<std::size_t>(inputs_ + 1) * units_; }

  void forward(std::span<const double> parameters, Level, Level below) override {
    for (State y = 0; y < state_count(inputs_); ++y) {
      double* row = &below.mass[y << units_];
      row[0] = 1;
      for (int unit = 0; unit < units_; ++unit) {
        double logit = parameters[bias_index(unit)];
        for (int input = 0; input < inputs_; ++input) logit += parameters[unit * inputs_ + input] * bit_of(y, input);
        const UnitOdds odds = unit_odds(logit);
        on_[y * units_ + unit] = odds.on;
        add_highest_bit(row, state_count(unit), odds);
      }
    }
  }

  void backward(Level, Level below, std::span<double> gradient) override {
    std::fill(gradient.begin(), gradient.end(), 0.0);
    for (State y = 0; y < state_count(inputs_); ++y) {
      double* row = &below.flow[y << units_];
      for (int unit = units_ - 1; unit >= 0; --unit) flow_when_on_[unit] = sum_out_highest_bit(row, state_count(unit));
      const double total = row[0];
      for (int unit = 0; unit < units_; ++unit) {
        const double slope = flow_when_on_[unit] - on_[y * units_ + unit] * total;
        gradient[bias_index(unit)] += slope;
        for (int input = 0; input < inputs_; ++input) gradient[unit * inputs_ + input] += slope * bit_of(y, input);
      }
    }
  }

 private:
  std::size_t bias_index(int unit) const { return static_cast<std::size_t>(units_) * inputs_ + unit; }

  int inputs_;
  int units_;
  std::vector<double> on_;
  std::vector<double> flow_when_on_;
};

}  // namespace

std::unique_ptr<Stage> make_input_stage(int inputs, int units) {
  return std::make_unique<InputStage>(inputs, units);
}

}  // namespace beliefbench::fitting
