#pragma once

#include "evaluation/distribution.hpp"
#include "evaluation/job.hpp"

namespace beliefbench::evaluation {

/// The distribution of the last layer, from the RBM or else from one input, by the cheapest method for each stretch of
/// layers. A forced method takes every layer that it applies to, and leaves the others to the next more general one.
Distribution propagate_forward(Job& job, State input);

}  // namespace beliefbench::evaluation
