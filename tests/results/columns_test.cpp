#include <cmath>

#include "beliefbench/results/column_spec.hpp"
#include "support/catch.hpp"

using namespace beliefbench;

TEST_CASE("a value of a closed set is stored as its name, and any other name is refused") {
  std::vector<ResultRow> rows(2);
  rows[1].status = Status::kTooLarge;
  rows[1].counting_bound = NotUniversal();
  Table table = to_table(rows);
  CHECK(std::get<Column::Texts>(table.at("status").values) == Column::Texts{"", "too-large"});
  CHECK(std::get<Column::Texts>(table.at("counting_bound").values) == Column::Texts{"", "none"});
  CHECK(result_rows(table)[1].status == Status::kTooLarge);
  table.columns = {{"status", Column::Texts{"fine"}}};
  CHECK_THROWS_WITH(result_rows(table), HasText("'status' holds 'fine'"));
}

TEST_CASE("a column's declaration reads that column") {
  ResultRow row;
  row.layers = 7;
  const Table table = to_table(std::vector{row});
  REQUIRE(column_specs().size() == table.columns.size());
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const ColumnSpec& spec = *column_specs()[index];
    CHECK(spec.name == table.columns[index].name);
    CHECK((spec.number == nullptr) == std::holds_alternative<Column::Texts>(table.columns[index].values));
  }
  CHECK(column::layers.number(row) == 7);
  CHECK(std::isnan(column::parameters.number(row)));
}
