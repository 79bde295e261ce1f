#include "evaluation/dense.hpp"

#include <algorithm>
#include <array>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/outcomes.hpp"
#include "numerics/matrix_product.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kBlockStates = 128;
constexpr std::size_t kMostPartialSums = 16;

// The odds of every unit at any state. Each weight is split into a multiple of a coarse quantum, whose sums are exact
// in doubles, and a tiny rest; sums over each byte of the state are tabulated.
class LayerOdds {
 public:
  explicit LayerOdds(const Layer& layer) : layer_(layer), row_(largest_row(layer)) {
    if (row_ > kModerateRow) return;
    for (std::size_t first = 0; first == 0 || first < layer.inputs; first += kTableBits)
      tables_.push_back(tabulate(first));
  }

  double error() const { return kOddsError + (tables_.empty() ? kExactLogitError : kRounding); }

  void at(State above, std::span<UnitOdds> odds) const {
    for (std::size_t unit = 0; unit < layer_.units; ++unit) {
      if (tables_.empty()) {
        odds[unit] = precise_odds(exact_logit(layer_, unit, above));
        continue;
      }
      Split sum;
      State bits = above;
      for (const std::vector<Split>& table : tables_) {
        sum = sum + table[(bits % state_count(kTableBits)) * layer_.units + unit];
        bits >>= kTableBits;
      }
      const double logit = sum.coarse + sum.rest;
      odds[unit] = precise_odds(logit, (sum.coarse - logit) + sum.rest);
    }
  }

 private:
  static constexpr int kTableBits = 8;

  struct Split {
    double coarse = 0;
    double rest = 0;
    Split operator+(const Split& other) const { return {coarse + other.coarse, rest + other.rest}; }
  };

  // The quantum is 2^-33, so sums up to 2^20 are exact, and the rests' rounding is under 1e-23.
  static Split split_weight(double weight) {
    constexpr double kShift = 0x1.8p19;
    const double coarse = (weight + kShift) - kShift;
    return {coarse, weight - coarse};
  }

  std::vector<Split> tabulate(std::size_t first) const {
    const std::size_t states = state_count(static_cast<int>(std::min<std::size_t>(kTableBits, layer_.inputs - first)));
    std::vector<Split> table(states * layer_.units);
    for (std::size_t unit = 0; first == 0 && unit < layer_.units; ++unit)
      table[unit] = split_weight(layer_.biases[unit]);
    for (State state = 1; state < states; ++state) {
      for (std::size_t unit = 0; unit < layer_.units; ++unit) {
        table[state * layer_.units + unit] = table[(state & (state - 1)) * layer_.units + unit] +
                                             split_weight(layer_.row(unit)[first + std::countr_zero(state)]);
      }
    }
    return table;
  }

  Layer layer_;
  double row_;
  std::vector<std::vector<Split>> tables_;
};

// Partial sums let threads work apart; their number depends on the sizes alone.
std::size_t partial_sum_count(std::size_t states, std::size_t units) {
  const std::size_t affordable = std::max<std::size_t>(2, (std::size_t{1} << 22) >> std::min<std::size_t>(units, 22));
  return std::clamp<std::size_t>(states / (4 * kBlockStates), 1, std::min(kMostPartialSums, affordable));
}

void add_states(const LayerOdds& layer_odds, std::size_t units, std::span<const double> mass, State begin, State end,
                double* sum) {
  const std::size_t low_units = (units + 1) / 2;
  const std::size_t low_size = std::size_t{1} << low_units;
  const std::size_t high_size = std::size_t{1} << (units - low_units);
  const std::size_t block = std::min<std::size_t>(kBlockStates, end - begin);
  std::vector<double> high(block * high_size);
  std::vector<double> low(block * low_size);
  std::vector<UnitOdds> odds(units);
  for (State state = begin; state < end;) {
    std::size_t rows = 0;
    for (; state < end && rows < block; ++state) {
      if (mass[state] == 0) continue;
      layer_odds.at(state, odds);
      fill_product_table(std::span(odds).first(low_units), 1, &low[rows * low_size]);
      fill_product_table(std::span(odds).subspan(low_units), mass[state], &high[rows * high_size]);
      ++rows;
    }
    if (rows == 0) break;
    const auto count = static_cast<std::ptrdiff_t>(rows);
    add_matrix_product({high.data(), count, static_cast<std::ptrdiff_t>(high_size), true},
                       {low.data(), count, static_cast<std::ptrdiff_t>(low_size)}, sum);
  }
}

}  // namespace

void apply_dense(const Layer& layer, Distribution& distribution) {
  const LayerOdds odds(layer);
  const std::span<const double> above = distribution.mass;
  const auto with_mass =
      static_cast<std::size_t>(std::count_if(above.begin(), above.end(), [](double p) { return p != 0; }));
  const std::size_t parts = partial_sum_count(with_mass, layer.units);
  std::vector<std::vector<double>> sums(parts);
  parallel_for(parts, [&](std::size_t part) {
    sums[part] = zeroed_states(state_count(static_cast<int>(layer.units)));
    add_states(odds, layer.units, above, above.size() * part / parts, above.size() * (part + 1) / parts,
               sums[part].data());
  });
  parallel_blocks(sums[0].size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    for (std::size_t part = 1; part < parts; ++part) {
      for (std::size_t state = begin; state < end; ++state) sums[0][state] += sums[part][state];
    }
  });

  // In whatever order Eigen adds a block, a term meets no more additions than this.
  const std::size_t additions =
      std::min(with_mass, kBlockStates) + 2 * block_count(with_mass, kBlockStates) + parts + 2;
  distribution.mass = std::move(sums[0]);
  distribution.error.add({.relative = static_cast<double>(layer.units) * (odds.error() + kRounding) +
                                      static_cast<double>(additions) * kRounding});
}

double dense_seconds(double states, std::size_t units) {
  const double outcomes = std::exp2(static_cast<double>(units));
  return 3e-6 + outcomes * 1e-9 +
         states * (outcomes * 7e-11 + std::sqrt(outcomes) * 1e-9 + static_cast<double>(units) * 1.2e-8);
}

double dense_bytes(std::size_t inputs, std::size_t units) {
  const std::size_t states = state_count(static_cast<int>(inputs));
  return 8.0 * (static_cast<double>(states) +
                static_cast<double>(partial_sum_count(states, units)) * std::exp2(static_cast<double>(units)));
}

}  // namespace beliefbench::evaluation
