#pragma once

#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/error_ledger.hpp"

namespace beliefbench::evaluation {

inline constexpr double kCallError = (kLibraryRoundings + 2) * kRounding;

/// exp(x) for x up to 700, within kCallError unless it underflows. What a double leaves out of x is put back after.
double exp_of_long(long double x);

long double weight_of_state(std::span<const double> weights, State state);

/// Sets sums[s] to `first` plus the weights of the bits of s.
void fill_sums(std::span<const double> weights, long double first, std::span<long double> sums);

/// The factors 1 + exp(logit) of an RBM's blunt hidden units, at every state, without an exp or a log for each.
///
/// Split a state into its low 8 bits and the rest. Then exp(logit) = H L, where H is the exp of the bias and the high
/// bits' weights, and L that of the low bits'. L comes from a table, and one H serves a block of 256 states. Each
/// state multiplies its factors, and takes one logarithm at the end.
///
/// H and L are each within kCallError, and three roundings follow: their product, the 1 added, and the running product.
/// A relative error in a factor is, to first order, the same absolute error in its logarithm; a fourth rounding covers
/// the second order. Errors in the two sums are the caller's to book, as for one sum of the whole logit.
class FactorTables {
 public:
  static constexpr std::size_t kBlock = 256;
  static constexpr double kUnitError = 2 * kCallError + 4 * kRounding;
  static constexpr double kSecondsPerFactor = 1e-9;
  static constexpr double kBytesPerUnit = sizeof(double) * (kBlock + 1);

  /// Whether the unit has states enough to pay for a table, and weights so small that no exp leaves a double's range.
  static bool suit(const Layer& hidden, std::size_t unit);

  /// Keeps both arguments, which must outlive it.
  FactorTables(const Layer& hidden, std::span<const std::size_t> units);

  /// Adds the logarithm of all factors at the block of states from `first`. Taking it and adding it costs kCallError,
  /// and four long roundings of the result.
  void add_logs(State first, std::span<long double> logs) const;

 private:
  const Layer& hidden_;
  std::span<const std::size_t> units_;
  std::vector<double> low_odds_;
  std::vector<double> most_logs_;
};

}  // namespace beliefbench::evaluation
