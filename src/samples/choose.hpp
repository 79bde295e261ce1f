#pragma once

#include "samples/variables.hpp"

namespace beliefbench::samples {

struct Chosen {
  int k = 0;
  std::vector<Variable> bits;  ///< Inputs, then outputs.
  int surplus_outputs = 0;
};

Chosen choose_columns(const Layout& layout, const SampleOptions& options, const SampleChoice& choice);

/// Throws InputError with the two readings, if the rows could be samples or a table of counts.
void require_known_counts(const Layout& layout, const Chosen& chosen);

/// What to do about a chosen column that turns out to hold no bits, as sentences that follow the cause.
std::string advice_on(const Layout& layout, const Variable& variable);

}  // namespace beliefbench::samples
