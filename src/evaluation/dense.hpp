#pragma once

#include "beliefbench/model/layer.hpp"
#include "evaluation/distribution.hpp"

namespace beliefbench::evaluation {

/// Any layer. Given the state h above, its units are independent, so over their two halves
///
///     q(high, low) = sum over h of p(h) A(h, high) B(h, low),
///
/// which is one matrix product, taken in blocks of h. States without mass are skipped.
void apply_dense(const Layer& layer, Distribution& distribution);

/// The distribution of a layer given one state above, and its relative error.
void fill_outcomes_of_state(const Layer& layer, State above, std::span<double> outcomes);
double outcomes_error(std::size_t units);

/// The cost of apply_dense() on one core, for `states` states with mass.
double dense_seconds(double states, std::size_t units);
double dense_bytes(std::size_t inputs, std::size_t units);

}  // namespace beliefbench::evaluation
