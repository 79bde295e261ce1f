#include "evaluation/forward.hpp"
#include "evaluation/dense.hpp"
#include "evaluation/rbm_top.hpp"
#include "evaluation/reference.hpp"
namespace beliefbench::evaluation {
Distribution propagate_forward(Job& job, State input) {
  const Network& network = job.network;
  if (job.method == Method::kReference) {
    job.note(Method::kReference);
    return reference_distribution(network, input, job.limits);
  }
  Distribution distribution;
  if (network.rbm() != nullptr) {
    distribution = rbm_distribution(*network.rbm(), true, job.limits);
  } else {
    distribution.mass.resize(state_count(network.k()));
    distribution.mass[input] = 1;
  }
  LayerBuffer buffer;
  for (std::size_t index = 0; index < network.depth(); ++index) {
    job.limits.require_states("a layer", network.width(index + 1), 16);
    job.limits.require("a dense layer", 0, dense_seconds(distribution.mass.size(), network.width(index + 1)));
    network.fill(index, 1, buffer);
    apply_dense(buffer[0], distribution);
    job.note(Method::kDense);
  }
  return distribution;
}
}  // namespace beliefbench::evaluation
