#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/layer.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "evaluation/error_ledger.hpp"

namespace beliefbench::evaluation {

/// The relative error of precise_odds() at an exact logit. The ratio has exp()'s roundings and 2 more; the likely state
/// has half of those and 2 more; the unlikely one has both, and 1 more. An error d in the logit adds at most d.
inline constexpr double kOddsError = (1.5 * kLibraryRoundings + 7) * kRounding;

/// The error in a logit from exact_logit(), wherever its sigmoid does not underflow.
inline constexpr double kExactLogitError = 2 * 750 * kLongRounding;

/// Rows whose weights and bias sum to more than this in size are summed exactly.
inline constexpr double kModerateRow = 1e5;

/// Rounding a logit z to a double would cost |z| roundings in the smaller probability, so the rest is carried along.
inline UnitOdds precise_odds(double logit, double rest) {
  const bool negative = logit < 0;
  const double ratio = std::exp(-std::abs(logit)) * (1 + (negative ? rest : -rest));
  const double likely = 1 / (1 + ratio);
  const double both[] = {ratio * likely, likely};
  // Indexing, because a branch on the sign is often mispredicted.
  return {both[negative ? 1 : 0], both[negative ? 0 : 1]};
}

inline UnitOdds precise_odds(long double logit) {
  // A sum of two doubles may overflow one.
  logit = std::clamp(logit, -1e5L, 1e5L);
  const auto rounded = static_cast<double>(logit);
  return precise_odds(rounded, static_cast<double>(logit - rounded));
}

/// A sum of up to 64 weights of a moderate row. Each is split into a multiple of 2^-33, whose sums are exact in
/// doubles, and a rest, whose sums are so small that their rounding is under 1e-22.
struct SplitSum {
  double coarse = 0;
  double rest = 0;

  static SplitSum of(double weight) {
    constexpr double kShift = 0x1.8p19;
    const double coarse = (weight + kShift) - kShift;
    return {coarse, weight - coarse};
  }

  double rounded() const { return coarse + rest; }
  /// Within kSplitOddsError.
  UnitOdds odds() const { return precise_odds(coarse, rest); }
  SplitSum operator+(const SplitSum& other) const { return {coarse + other.coarse, rest + other.rest}; }
  SplitSum operator-(const SplitSum& other) const { return {coarse - other.coarse, rest - other.rest}; }
  /// By a small whole number.
  SplitSum operator*(double factor) const { return {coarse * factor, rest * factor}; }
};

inline constexpr double kSplitOddsError = kOddsError + kRounding;

/// A power of two from exp(x) to 4 exp(x), for x <= 0; 1 above. Far cheaper than exp().
inline double exp_upper_bound(double x) {
  const auto exponent = static_cast<std::int64_t>(std::clamp(x * 1.4426950408889, -1000.0, 0.0));
  return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52U);
}

/// A unit's logit at a state of up to 64 inputs, summed without cancellation.
long double exact_logit(const Layer& layer, std::size_t unit, State above);

/// The relative error of a call to the C library, and of two roundings beside it.
inline constexpr double kCallError = (kLibraryRoundings + 2) * kRounding;

/// exp(x) for x up to 700, within kCallError unless it underflows. What a double leaves out of x is put back after.
double exp_of_long(long double x);

/// log(1 + exp(x)), within kLibraryRoundings + 2 roundings of a double, and one long rounding of the result.
inline long double long_softplus(long double x) {
  const double size = std::abs(static_cast<double>(x));
  // Past these, exp(-size) and half its square are under one rounding.
  if (size > 60) return std::max(x, 0.0L);
  const double small = std::exp(-size);
  return std::max(x, 0.0L) + (size > 20 ? small : std::log1p(small));
}

long double weight_of_state(std::span<const double> weights, State state);

/// Sets sums[s] to `first` plus the weights of the bits of s.
void fill_sums(std::span<const double> weights, long double first, std::span<long double> sums);

/// The sum of the sizes of a unit's weights and bias, without their exponents.
inline double row_size(const Layer& layer, std::size_t unit) {
  double size = std::abs(layer.biases[unit]);
  for (const double weight : layer.row(unit)) size += std::abs(weight);
  return size;
}

/// The largest row_size(); infinite if any weight has an exponent of its own.
double largest_row(const Layer& layer);

/// The error in a logit that was summed in long doubles from `terms` numbers whose sizes sum to `row`.
inline double summed_logit_error(std::size_t terms, double row) {
  return static_cast<double>(terms + 1) * kLongRounding * row;
}

}  // namespace beliefbench::evaluation
