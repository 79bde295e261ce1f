#pragma once

#include <concepts>
#include <type_traits>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

template <class Value, class Visitor>
void visit_as_stored(const char* column, Value& value, Visitor& visit) {
  if constexpr (!NamedValue<std::remove_const_t<Value>>) {
    visit(column, value);
  } else if constexpr (std::is_const_v<Value>) {
    const std::string name = name_of(value);
    visit(column, name);
  } else {
    std::string name = name_of(value);
    visit(column, name);
    const auto known = std::ranges::find(kValueNames<Value>, name, [](const auto& each) { return each.second; });
    if (known == kValueNames<Value>.end())
      throw InputError(std::string("the column '") + column + "' holds '" + name + "', which is not one of its values");
    value = known->first;
  }
}

#define BELIEFBENCH_VISIT(Type, name, ...) visit_as_stored(#name, row.name, visit);

/// Calls visit(name, field) for each column of a row, in order. A value of a closed set is visited as its name.
template <class Row, class Visitor>
void for_each_field(Row& row, Visitor&& visit) {
  if constexpr (std::same_as<std::remove_const_t<Row>, ResultRow>) {
    BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_VISIT)
  } else {
    BELIEFBENCH_RUN_COLUMNS(BELIEFBENCH_VISIT)
  }
}

#undef BELIEFBENCH_VISIT

/// Adds the rows of `more`. A column that only one of the two has counts as not measured in the other.
void append_rows(Table& table, Table more);

/// Every column of `model`, with its type and in its order, and then the others of `table`. Copies no column.
Table with_columns_of(Table model, Table table);

/// Adds those columns of `others` that `table` lacks. Where they are shorter, the rest counts as not measured.
Table with_other_columns(Table table, Table others);

}  // namespace beliefbench
