#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/factor_tables.hpp"
#include "evaluation/wide/progress.hpp"
#include "evaluation/wide/scaled.hpp"

namespace beliefbench::evaluation {

/// The sum of the sizes of a layer's weights and biases, without their exponents.
double layer_size(const Layer& layer);

/// e^(tilt . h) F(h)^power for each state h of a layer's m inputs, where F is the product of 1 + e^z over its n units.
/// The power is 1 in an RBM and -1 in a directed layer. Units too steep for StateFactors are summed as logs.
class StateWeights {
 public:
  /// The layer has no exponents, a layer_size() of at most kLargestSize, and must outlive this.
  StateWeights(const Layer& layer, std::vector<long double> tilt, int power);

  std::size_t bits() const { return layer_.inputs; }
  std::size_t block_states() const { return std::min(tables_.lows() * tables_.rows(), std::size_t{1} << bits()); }
  std::size_t blocks() const { return (std::size_t{1} << bits()) / block_states(); }
  const StateFactors& tables() const { return tables_; }
  const std::vector<std::size_t>& steep_units() const { return steep_; }

  /// For the states from block * block_states() on. Mantissas are within 2^4 of 1. Safe to call from several threads.
  void fill(std::size_t block, ScaledSpan weights) const;

  /// No weight's log is larger in size than this, plus n.
  double size() const { return size_; }
  /// A bound on the error in a weight's log. Each unit adds StateFactors::kUnitError, which also covers a softplus,
  /// and the three other factors 8 roundings each. The rest is wide operations on parts of size(): n in each of the
  /// sums over the units of top and middle, 6 m in the logits and the tilt, and a few in joining them.
  double error() const;

  /// The forecast for all blocks, if `steep` of the units are.
  static EvaluationCost cost(std::size_t inputs, std::size_t units, std::size_t steep = 0);
  double block_seconds() const;

 private:
  void multiply_steep(State first, ScaledSpan weights) const;

  Layer layer_;
  std::vector<long double> tilt_;
  int power_;
  double size_;
  StateFactors tables_;
  std::vector<std::size_t> steep_;
  std::vector<long double> steep_sums_;  // For each state of the lowest bits, and each steep unit.
  std::vector<double> low_mantissas_;    // Of the tilt.
  std::vector<double> low_exponents_;
};

/// The units of a layer that suit StateFactors, or those that do not.
std::vector<std::size_t> units_that_suit(const Layer& layer, bool suit);

/// A log, and a bound on its error.
struct BoundedLog {
  long double value = 0;
  double error = 0;
};

/// The log of the sum of all the weights, on all threads.
BoundedLog log_total(const StateWeights& weights, Progress& progress);

}  // namespace beliefbench::evaluation
