#include "beliefbench/results/results.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "results/columns.hpp"
#include "results/migration.hpp"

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
  if (column.size() == 0) return select_rows({{model}}, {}).columns.front();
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

void append_rows(Table& table, Table more) {
  more = with_columns_of(select_rows(table, {}), std::move(more));
  table = with_columns_of(select_rows(more, {}), std::move(table));
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const auto append = [&]<class Cells>(Cells& cells) {
      std::ranges::move(std::get<Cells>(more.columns[index].values), std::back_inserter(cells));
    };
    std::visit(append, table.columns[index].values);
  }
}

Table with_other_columns(Table table, Table others) {
  for (Column& column : others.columns) {
    if (table.find(column.name) != nullptr) continue;
    resize_with_unmeasured(column, table.rows());
    table.columns.push_back(std::move(column));
  }
  return table;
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
  std::vector<ResultRow> rows = rows_of_table<ResultRow>(table);
  migrate(rows);
  return rows;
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
