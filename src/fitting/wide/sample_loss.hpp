#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "fitting/loss.hpp"
#include "fitting/shape.hpp"
#include "fitting/wide/hidden_sums.hpp"
#include "fitting/wide/sample_rows.hpp"

namespace beliefbench::fitting {

/// The hidden units of a lone RBM, or of a feed-forward network with one hidden layer. Nothing for any other shape.
std::optional<std::size_t> summed_units(const Shape& shape);

/// The KL of such a network from samples of any width, each input weighing as often as it occurs, on all threads.
///
/// Let g = c + U y be what the hidden units are given, f = g + W'x, P(u) the sum of the softpluses of u, and S that of
/// HiddenSums for the output layer (W, b). Then log q(x | y) is
///
///     b . x + P(f) - log S(g)    in an RBM, where the power is 1;
///     b . x - P(g) + log S(f)    in a feed-forward network, where it is -1.
class SampleLoss final : public Loss {
 public:
  /// The rows must outlive it. `validation` may be null.
  SampleLoss(const Shape& shape, const SampleRows& training, const SampleRows* validation, Checkpoint checkpoint);

  Figures evaluate(std::span<const double> parameters, std::span<double> gradient) override;

  /// The memory, and a core's time for one call, with this many distinct rows.
  static EvaluationCost cost(const Shape& shape, double rows);

 private:
  /// Views of a vector in the order that the sums want. Matrices have a column for each hidden unit.
  struct Weights {
    std::span<double> hidden_biases, from_inputs, outputs, output_biases;
  };
  Weights view(std::vector<double>& values) const;

  void find_logits(const SampleRows& rows);
  /// Leaves derivatives in place of the logits that P takes, and log S in logs_.
  double log_likelihood(const SampleRows& rows);
  void find_slopes();

  std::span<double> closed_logits() { return power_ > 0 ? full_ : given_; }
  std::span<double> tilts() { return power_ > 0 ? given_ : full_; }
  std::span<const double> closed_shares(const SampleRows& rows) const {
    return power_ > 0 ? rows.shares : rows.input_shares;
  }
  std::span<const double> tilt_shares(const SampleRows& rows) const {
    return power_ > 0 ? rows.input_shares : rows.shares;
  }

  std::size_t k_, n_, m_;
  int power_;
  const SampleRows& training_;
  const SampleRows* validation_;
  Checkpoint checkpoint_;
  /// Where each of weights_ is among the parameters.
  std::vector<std::size_t> places_;
  std::vector<double> weights_, slopes_;
  /// g for each distinct input, and f for each row.
  std::vector<double> given_, full_;
  std::vector<double> logs_;
  HiddenSums sums_;
};

}  // namespace beliefbench::fitting
