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

// The odds of every unit at any state, from tables of sums over each byte of the state.
class LayerOdds {
 public:
  explicit LayerOdds(const Layer& layer) : layer_(layer) {
    if (largest_row(layer) > kModerateRow) return;
    for (std::size_t first = 0; first == 0 || first < layer.inputs; first += kTableBits)
      tables_.push_back(tabulate(first));
  }

  double error() const { return tables_.empty() ? kOddsError + kExactLogitError : kSplitOddsError; }

  void at(State above, std::span<UnitOdds> odds) const {
    for (std::size_t unit = 0; unit < layer_.units; ++unit) {
      if (tables_.empty()) {
        odds[unit] = precise_odds(exact_logit(layer_, unit, above));
        continue;
      }
      SplitSum sum;
      State bits = above;
      for (const std::vector<SplitSum>& table : tables_) {
        sum = sum + table[(bits % state_count(kTableBits)) * layer_.units + unit];
        bits >>= kTableBits;
      }
      odds[unit] = sum.odds();
    }
  }

 private:
  static constexpr int kTableBits = 8;

  std::vector<SplitSum> tabulate(std::size_t first) const {
    const std::size_t states = state_count(static_cast<int>(std::min<std::size_t>(kTableBits, layer_.inputs - first)));
    std::vector<SplitSum> table(states * layer_.units);
    for (std::size_t unit = 0; first == 0 && unit < layer_.units; ++unit)
      table[unit] = SplitSum::of(layer_.biases[unit]);
    for (State state = 1; state < states; ++state) {
      for (std::size_t unit = 0; unit < layer_.units; ++unit) {
        table[state * layer_.units + unit] = table[(state & (state - 1)) * layer_.units + unit] +
                                             SplitSum::of(layer_.row(unit)[first + std::countr_zero(state)]);
      }
    }
    return table;
  }

  Layer layer_;
  std::vector<std::vector<SplitSum>> tables_;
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
  // Kept between calls: fresh memory costs page faults, which threads take in turn.
  thread_local std::vector<double> tables;
  tables.resize(std::max(tables.size(), block * (high_size + low_size)));
  const std::span<double> high = std::span(tables).first(block * high_size);
  const std::span<double> low = std::span(tables).subspan(high.size());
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

void fill_outcomes_of_state(const Layer& layer, State above, std::span<double> outcomes) {
  std::vector<UnitOdds> odds(layer.units);
  for (std::size_t unit = 0; unit < layer.units; ++unit) odds[unit] = precise_odds(exact_logit(layer, unit, above));
  fill_product_table(odds, 1, outcomes.data());
}

double outcomes_error(std::size_t units) {
  return static_cast<double>(units) * (kOddsError + kExactLogitError + kRounding);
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
