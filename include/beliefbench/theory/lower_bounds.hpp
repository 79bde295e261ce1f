#pragma once

#include "beliefbench/model/network_size.hpp"
#include "beliefbench/numerics/count.hpp"

/// What every universal approximator needs, because its parameters cannot be fewer than the dimension of what it
/// approximates. All are exact, for any k >= 0 and n >= 1; Count::to_double() gives a double. The paper states its two
/// for k >= 1, but the count is the same at k = 0.
namespace beliefbench {

/// 2^k (2^n - 1), the dimension of the set of kernels, and so the fewest parameters of any network.
Count target_dimension(int k, int n);

/// The fewest bits that can describe a network within this total variation of any kernel: target_dimension() times
/// log2(1 / (4 tolerance)), and 0 from a tolerance of 1/4. docs/precision.md has the proof.
double least_total_bits(int k, int n, double tolerance);

/// The fewest units in one hidden layer under fixed output weights (Montúfar's Proposition 5, first part).
Count least_hidden_units_fixed(int k, int n);

/// The same if every weight is free (its second part).
Count least_hidden_units_trainable(int k, int n);

/// The same for an RBM on all k + n bits.
Count least_hidden_units_rbm(int k, int n);

/// The fewest layers of a network that is at most `width` wide, under an RBM or feed-forward.
Count least_layers(int k, int n, const Count& width);

/// The same at width k + n.
Count least_narrow_layers(int k, int n);

/// The one of these that `bound` names, for a network of this width.
Count least_size(CountingBound bound, int k, int n, const Count& width);

/// The size that it is for: "layers" or "hidden_units".
inline const char* bounded_column(CountingBound bound) {
  return bound == CountingBound::kLayers ? "layers" : "hidden_units";
}

}  // namespace beliefbench
