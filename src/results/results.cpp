#include "beliefbench/results/results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "results/columns.hpp"

namespace beliefbench {
namespace {

/// Other programs turn integers into reals and back when they save a table again.
Column with_type_of(const Column& model, Column column) {
  if (model.values.index() == column.values.index()) return column;
  const auto* integers = std::get_if<Column::Integers>(&column.values);
  const auto* reals = std::get_if<Column::Reals>(&column.values);
  if (integers != nullptr && std::holds_alternative<Column::Reals>(model.values)) {
    return {column.name, Column::Reals(integers->begin(), integers->end())};
  }
  if (reals != nullptr && std::holds_alternative<Column::Integers>(model.values)) {
    Column::Integers whole;
    for (const double value : *reals) {
      if (!std::isnan(value) && (value != std::floor(value) || std::abs(value) >= 0x1p63)) {
        throw InputError("the column '" + column.name + "' must hold whole numbers");
      }
      whole.push_back(std::isnan(value) ? -1 : static_cast<std::int64_t>(value));
    }
    return {column.name, std::move(whole)};
  }
  if (column.size() == 0)
    return {column.name,
            std::visit([](const auto& cells) -> decltype(Column::values) { return std::decay_t<decltype(cells)>(); },
                       model.values)};
  const bool wants_text = std::holds_alternative<Column::Texts>(model.values);
  throw InputError("the column '" + column.name + "' must hold " + (wants_text ? "text" : "numbers"));
}

void resize_with_unmeasured(Column& column, std::size_t rows) {
  if (auto* integers = std::get_if<Column::Integers>(&column.values)) integers->resize(rows, -1);
  if (auto* reals = std::get_if<Column::Reals>(&column.values)) reals->resize(rows, std::nan(""));
  if (auto* texts = std::get_if<Column::Texts>(&column.values)) texts->resize(rows);
}

template <class Row>
Table table_of_rows(std::span<const Row> rows) {
  Table table;
  const Row blank;
  for_each_field(blank, [&]<class Value>(const char* name, const Value&) {
    table.columns.push_back({name, std::vector<Value>()});
  });
  for (const Row& row : rows) {
    auto column = table.columns.begin();
    for_each_field(row, [&]<class Value>(const char*, const Value& value) {
      std::get<std::vector<Value>>((column++)->values).push_back(value);
    });
  }
  return table;
}

template <class Row>
std::vector<Row> rows_of_table(const Table& given) {
  Table table = with_columns_of(table_of_rows<Row>({}), given);
  std::vector<Row> rows(table.rows());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    auto column = table.columns.begin();
    for_each_field(rows[index], [&]<class Value>(const char*, Value& value) {
      value = std::move(std::get<std::vector<Value>>((column++)->values)[index]);
    });
  }
  return rows;
}

}  // namespace

void append_rows(Table& table, const Table& more) {
  const std::size_t before = table.rows();
  for (const Column& added : more.columns) {
    auto column = std::find_if(table.columns.begin(), table.columns.end(),
                               [&](const Column& each) { return each.name == added.name; });
    if (column == table.columns.end()) {
      column = table.columns.insert(column, added);
      resize_with_unmeasured(*column, 0);
      resize_with_unmeasured(*column, before);
    }
    const Column converted = with_type_of(*column, added);
    std::visit(
        [&]<class Cells>(Cells& cells) {
          const auto& extra = std::get<Cells>(converted.values);
          cells.insert(cells.end(), extra.begin(), extra.end());
        },
        column->values);
  }
  for (Column& column : table.columns) resize_with_unmeasured(column, before + more.rows());
}

Table with_columns_of(Table model, Table table) {
  const std::size_t rows = table.rows();
  for (Column& column : table.columns) {
    const auto declared = std::ranges::find(model.columns, column.name, &Column::name);
    if (declared == model.columns.end()) {
      model.columns.push_back(std::move(column));
    } else {
      *declared = with_type_of(*declared, std::move(column));
    }
  }
  for (Column& column : model.columns) resize_with_unmeasured(column, rows);
  return model;
}

Table to_table(std::span<const ResultRow> rows) {
  return table_of_rows(rows);
}

Table to_table(std::span<const RunRow> rows) {
  return table_of_rows(rows);
}

std::vector<ResultRow> result_rows(const Table& table) {
  return rows_of_table<ResultRow>(table);
}

std::vector<RunRow> run_rows(const Table& table) {
  return rows_of_table<RunRow>(table);
}

Table select_rows(const Table& table, std::span<const std::size_t> rows) {
  Table selected;
  for (const Column& column : table.columns) {
    std::visit(
        [&]<class Cells>(const Cells& cells) {
          Cells kept;
          kept.reserve(rows.size());
          for (const std::size_t row : rows) kept.push_back(cells.at(row));
          selected.columns.push_back({column.name, std::move(kept)});
        },
        column.values);
  }
  return selected;
}

}  // namespace beliefbench
