#pragma once

#include <functional>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/numerics/random.hpp"

namespace beliefbench::recipes {

/// Writes weights in proportion to p(. | y) into a row of zeros.
using RowWriter = std::function<void(State y, std::span<double> row, Random& random)>;

struct Request {
  int k;
  int n;
  double parameter;
  Random& shared;  ///< For what all rows have in common.
};

/// docs/targets.md defines each. A change to the order of the draws changes every user's targets.
RowWriter dirichlet(const Request& request);
RowWriter sparse(const Request& request);
RowWriter uniform(const Request& request);
RowWriter point(const Request& request);
RowWriter product(const Request& request);
RowWriter parity(const Request& request);
RowWriter mixture(const Request& request);
RowWriter ising(const Request& request);
RowWriter boolean(const Request& request);

}  // namespace beliefbench::recipes
