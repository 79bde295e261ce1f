#pragma once

#include <concepts>
#include <type_traits>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

#define BELIEFBENCH_VISIT(name) visit(#name, row.name);

/// Calls visit(name, field) for each column of a row, in order.
template <class Row, class Visitor>
void for_each_field(Row& row, Visitor&& visit) {
  if constexpr (std::same_as<std::remove_const_t<Row>, ResultRow>) {
    BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_VISIT, BELIEFBENCH_VISIT, BELIEFBENCH_VISIT)
  } else {
    BELIEFBENCH_RUN_COLUMNS(BELIEFBENCH_VISIT, BELIEFBENCH_VISIT, BELIEFBENCH_VISIT)
  }
}

#undef BELIEFBENCH_VISIT

/// Adds the rows of `more`. A column that only one of the two has counts as not measured in the other.
void append_rows(Table& table, const Table& more);

/// Every column of `model`, with its type and in its order, and then the others of `table`. Copies no column.
Table with_columns_of(Table model, Table table);

}  // namespace beliefbench
