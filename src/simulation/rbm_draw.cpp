#include "simulation/rbm_draw.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "model/limits.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::simulation {

namespace {

// A factor of 1 + e^-60 is left out.
constexpr long double kSilentLogit = -60;
// The logarithms of the states' weights are sums of the parameters, and must stay right to about 1e-6.
constexpr double kMostTotalSize = 1e13;
// A product of factors stays a double while their logarithms sum to no more than this.
constexpr double kMostLogProduct = 600;

}  // namespace

RbmDraw::RbmDraw(const Rbm& rbm, double max_bytes)
    : rbm_(rbm),
      lists_hidden_(rbm.hidden() < rbm.visible()),
      listed_biases_(lists_hidden_ ? rbm.hidden_biases : rbm.visible_biases),
      summed_biases_(lists_hidden_ ? rbm.visible_biases : rbm.hidden_biases) {
  Limits{max_bytes}.require_states("the RBM's smaller layer", listed_biases_.size(), sizeof(long double));
  double total_size = 0;
  for (const auto* part : {&rbm.weights, &rbm.hidden_biases, &rbm.visible_biases}) {
    for (const double value : *part) total_size += std::abs(value);
  }
  if (!(total_size <= kMostTotalSize)) {
    throw Unsupported(fmt::format("the sizes of the RBM's parameters sum to {:g}; samples need at most {:g}",
                                  total_size, kMostTotalSize));
  }
  masses_.resize(state_count(static_cast<int>(listed_biases_.size())));
  for (State state = 1; state < masses_.size(); ++state)
    masses_[state] = masses_[state & (state - 1)] + listed_biases_[std::countr_zero(state)];
  std::vector<std::size_t> mild;
  double log_product = 0;
  for (std::size_t summed = 0; summed < summed_biases_.size(); ++summed) {
    const double most = reach(summed) + 1;
    if (most > kMostLogProduct / 4) {
      add_factors(summed);
      continue;
    }
    if (log_product + most > kMostLogProduct) {
      add_mild_factors(std::exchange(mild, {}));
      log_product = 0;
    }
    mild.push_back(summed);
    log_product += most;
  }
  if (!mild.empty()) add_mild_factors(mild);
  const long double highest = *std::ranges::max_element(masses_);
  long double sum = 0;
  for (long double& mass : masses_) mass = sum += std::exp(mass - highest);
}

double RbmDraw::reach(std::size_t summed) const {
  double size = std::abs(summed_biases_[summed]);
  for (std::size_t bit = 0; bit < listed_biases_.size(); ++bit) size += std::abs(weight(summed, bit));
  return size;
}

// The same for several units, as a trained network has, with one logarithm for them all. Within a block of states,
// e^logit is the block's own factor times one from a table.
void RbmDraw::add_mild_factors(const std::vector<std::size_t>& units) {
  const std::size_t block = std::min<std::size_t>(masses_.size(), 1 << 10);
  const auto exp_of = [&](std::size_t summed, State state, double logit) {
    for (; state != 0; state &= state - 1) logit += weight(summed, std::countr_zero(state));
    return std::exp(logit);
  };
  std::vector<double> tables;
  for (const std::size_t summed : units) {
    for (State state = 0; state < block; ++state) tables.push_back(exp_of(summed, state, 0));
  }
  parallel_blocks(masses_.size(), block, [&](std::size_t begin, std::size_t) {
    std::vector<double> products(block, 1);
    for (std::size_t index = 0; index < units.size(); ++index) {
      const double own = exp_of(units[index], begin, summed_biases_[units[index]]);
      for (State state = 0; state < block; ++state) products[state] *= 1 + own * tables[index * block + state];
    }
    for (State state = 0; state < block; ++state) masses_[begin + state] += std::log(products[state]);
  });
}

// Adds log(1 + e^logit) of one unit to each listed state. It decides one bit after another, and gives up on the states
// below a choice once the bits that are left cannot make the unit heard.
void RbmDraw::add_factors(std::size_t summed) {
  checkpoint();
  const std::size_t bits = listed_biases_.size();
  std::vector<long double> most_gain(bits + 1);
  for (std::size_t bit = 0; bit < bits; ++bit) most_gain[bit + 1] = most_gain[bit] + std::max(weight(summed, bit), 0.0);
  const auto visit = [&](const auto& self, std::size_t open_bits, State state, long double logit) -> void {
    if (logit + most_gain[open_bits] < kSilentLogit) return;
    if (open_bits == 0) {
      masses_[state] += std::max(logit, 0.0L) + std::log1p(std::exp(-std::abs(static_cast<double>(logit))));
      return;
    }
    self(self, open_bits - 1, state, logit);
    self(self, open_bits - 1, state | unit_mask(static_cast<int>(open_bits) - 1),
         logit + weight(summed, open_bits - 1));
  };
  visit(visit, bits, 0, summed_biases_[summed]);
}

void RbmDraw::draw(Random& random, UnitsOn& hidden, UnitsOn& visible) const {
  UnitsOn& listed = lists_hidden_ ? hidden : visible;
  UnitsOn& others = lists_hidden_ ? visible : hidden;
  listed.clear();
  others.clear();
  auto state =
      static_cast<State>(std::ranges::lower_bound(masses_, random.uniform() * masses_.back()) - masses_.begin());
  for (; state != 0; state &= state - 1) listed.push_back(std::countr_zero(state));
  for (std::uint32_t unit = 0; unit < summed_biases_.size(); ++unit) {
    long double logit = summed_biases_[unit];
    for (const std::uint32_t on : listed) logit += weight(unit, on);
    if (draw_unit(static_cast<double>(logit), random)) others.push_back(unit);
  }
}

}  // namespace beliefbench::simulation
