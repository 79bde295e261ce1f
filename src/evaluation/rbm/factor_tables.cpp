#include "evaluation/rbm/factor_tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::evaluation {
namespace {

// A double holds exp(x) to full precision for |x| up to 708.
constexpr double kMostLog = 700;

}  // namespace

bool FactorTables::is_blunt(const Layer& hidden, std::size_t unit) {
  return row_size(hidden, unit) < kMostLog - 1;
}

FactorTables::FactorTables(const Layer& hidden, std::span<const std::size_t> units)
    : hidden_(hidden), units_(units), low_odds_(units.size() * kBlock), most_logs_(units.size()) {
  parallel_blocks(units.size(), 64, [&](std::size_t begin, std::size_t end) {
    std::array<long double, kBlock> sums{};
    for (std::size_t index = begin; index < end; ++index) {
      fill_sums(hidden.row(units[index]), 0, sums);
      std::ranges::transform(sums, &low_odds_[index * kBlock], exp_of_long);
      double most_logit = hidden.biases[units[index]];
      for (const double weight : hidden.row(units[index])) most_logit += std::max(weight, 0.0);
      most_logs_[index] = std::max(most_logit, 0.0) + 1;
    }
  });
}

void FactorTables::add_logs(State first, std::span<long double> logs) const {
  if (units_.empty()) return;
  std::array<double, kBlock> products{};
  products.fill(1);
  std::array<std::int64_t, kBlock> exponents{};
  // This is exact, and leaves each product in [1/2, 1), where taking 1 from it is exact too.
  const auto take_out_exponents = [&] {
    for (std::size_t low = 0; low < kBlock; ++low) {
      int exponent = 0;
      products[low] = std::frexp(products[low], &exponent);
      exponents[low] += exponent;
    }
  };
  // No product can overflow while its factors' logarithms sum to less than this.
  double room = kMostLog;
  for (std::size_t index = 0; index < units_.size(); ++index) {
    if (most_logs_[index] > room) {
      take_out_exponents();
      room = kMostLog;
    }
    room -= most_logs_[index];
    const double high = exp_of_long(hidden_.biases[units_[index]] + weight_of_state(hidden_.row(units_[index]), first));
    const double* low_odds = &low_odds_[index * kBlock];
    for (std::size_t low = 0; low < kBlock; ++low) products[low] *= 1 + high * low_odds[low];
  }
  take_out_exponents();
  for (std::size_t low = 0; low < kBlock; ++low) {
    logs[low] +=
        static_cast<long double>(exponents[low]) * std::numbers::ln2_v<long double> + std::log1p(products[low] - 1);
  }
}

}  // namespace beliefbench::evaluation
