#pragma once

#include "beliefbench/model/network.hpp"
#include "evaluation/distribution.hpp"
#include "model/limits.hpp"

namespace beliefbench::evaluation {

/// The distribution of an RBM's visible units, with the hidden ones summed out:
///
///     q(v) is proportional to exp(c . v) times the product over hidden units of (1 + exp(b_u + W_u . v)).
///
/// With `search`, each hidden unit is visited only where its factor differs by more than a rounding from both 1 and
/// exp(logit), unless that is too often. Either way every entry has a small relative error.
Distribution rbm_distribution(const Rbm& rbm, bool search, const Limits& limits);

}  // namespace beliefbench::evaluation
