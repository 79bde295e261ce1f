#pragma once

#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/logits.hpp"

namespace beliefbench::evaluation {

/// The factors 1 + exp(logit) of an RBM's blunt hidden units, at every state, without an exp or a log for each.
///
/// Split a state into its low 8 bits and the rest. Then exp(logit) = H L, where H is the exp of the bias and the high
/// bits' weights, and L that of the low bits'. L comes from a table, and one H serves a block of 256 states. Each
/// state multiplies its factors, and takes one logarithm at the end.
///
/// H and L are each within kCallError, and three roundings follow: their product, the 1 added, and the running product.
/// A relative error in a factor is, to first order, the same absolute error in its logarithm; a fourth rounding covers
/// the second order. The two sums together err no more than one sum of the whole logit, which the caller books.
class FactorTables {
 public:
  static constexpr std::size_t kBlock = 256;
  static constexpr double kUnitError = 2 * kCallError + 4 * kRounding;
  static constexpr double kSecondsPerFactor = 2e-9;
  static constexpr double kBytesPerUnit = sizeof(double) * (kBlock + 1);
  /// With fewer bits, there are not states enough to pay for a table.
  static constexpr std::size_t kLeastBits = 11;

  /// Whether the unit's weights and bias are together so small that no exp leaves a double's range.
  static bool is_blunt(const Layer& hidden, std::size_t unit);

  /// Keeps both arguments, which must outlive it.
  FactorTables(const Layer& hidden, std::span<const std::size_t> units);

  /// Adds the logarithm of all factors at the kBlock states from `first`, a multiple of kBlock. That last step costs
  /// kCallError for the mantissa, and four long roundings: ln 2, its product with the exponent, and two additions.
  void add_logs(State first, std::span<long double> logs) const;

 private:
  const Layer& hidden_;
  std::span<const std::size_t> units_;
  std::vector<double> low_odds_;
  // Above the logarithm of each unit's largest factor, since log(1 + exp(x)) < max(x, 0) + 1.
  std::vector<double> most_logs_;
};

}  // namespace beliefbench::evaluation
