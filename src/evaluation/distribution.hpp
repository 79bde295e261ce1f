#pragma once

#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "evaluation/error_ledger.hpp"

namespace beliefbench::evaluation {

/// The computed probability of each state of one layer, and how far off it may be.
struct Distribution {
  std::vector<double> mass;
  ErrorLedger error;
};

/// Zeros, in huge pages where the system has them.
std::vector<double> zeroed_states(std::size_t count);

/// The sum of non-negative numbers, with a relative error of at most summation_error(values.size()).
double total_mass(std::span<const double> values);
double summation_error(std::size_t count);

/// Sums out all but the `kept` bits from bit `offset` on.
void keep_bits(Distribution& distribution, int offset, int kept);

}  // namespace beliefbench::evaluation
