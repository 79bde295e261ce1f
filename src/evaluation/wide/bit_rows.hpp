#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"

namespace beliefbench::evaluation {

struct StoredRows {
  std::size_t columns = 0;
  std::string packed = {};

  BitRows view() const { return {columns, packed}; }
  /// Appends `columns` of a row's columns, from `first` on.
  void append(BitRows rows, std::size_t row, std::size_t first);
  void append(State state);
};

/// All 2^width states, in their order.
StoredRows all_states(std::size_t width);

/// The first columns of a row, as a state.
State state_of_row(BitRows rows, std::size_t row, std::size_t columns);

/// The distinct values of the first k columns, and the rows that have each. With k = 0, all rows are one group.
struct InputGroups {
  InputGroups(BitRows rows, std::size_t k);

  StoredRows inputs;
  std::vector<std::vector<std::size_t>> members;
};

}  // namespace beliefbench::evaluation
