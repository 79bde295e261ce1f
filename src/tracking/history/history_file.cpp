#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/tracking/history.hpp"
#include "io/file_formats.hpp"
#include "io/table_file.hpp"

namespace beliefbench::tracking {
namespace {

/// In the order of MetricKind.
constexpr std::array<std::string_view, 7> kKindNames{"time", "rate", "amount", "memory", "count", "error", "status"};

template <class Cells, class Row, class Getter>
Column column_of(const char* name, const std::vector<Row>& rows, Getter getter) {
  Cells cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) cells.emplace_back(std::invoke(getter, row));
  return {name, std::move(cells)};
}

template <class Cells>
const Cells& cells_of(const Table& table, const char* name) {
  const auto* cells = std::get_if<Cells>(&table.at(name).values);
  if (cells == nullptr) throw InputError(fmt::format("the column '{}' has the wrong type", name));
  return *cells;
}

std::size_t checked_row(std::int64_t row, std::size_t rows, const char* column) {
  if (row < 0 || std::cmp_greater_equal(row, rows)) {
    throw InputError(fmt::format("/values/{} refers to row {} of {}", column, row, rows));
  }
  return row;
}

MetricKind kind_named(const std::string& name) {
  const auto* found = std::find(kKindNames.begin(), kKindNames.end(), name);
  if (found == kKindNames.end()) throw InputError(fmt::format("/series/kind has the unknown value '{}'", name));
  return static_cast<MetricKind>(found - kKindNames.begin());
}

History history_of_tables(const Table& entries, const Table& series, const Table& values) {
  const auto text = [](const Table& table, const char* name, std::size_t row) {
    return cells_of<Column::Texts>(table, name)[row];
  };
  History history;
  for (std::size_t row = 0; row < entries.rows(); ++row) {
    history.entries.push_back({text(entries, "commit", row), text(entries, "machine", row),
                               cells_of<Column::Integers>(entries, "time")[row], text(entries, "source", row),
                               text(entries, "toolchain", row)});
  }
  for (std::size_t row = 0; row < series.rows(); ++row) {
    history.series.push_back({text(series, "case_id", row), text(series, "case", row), text(series, "metric", row),
                              kind_named(text(series, "kind", row))});
  }
  const auto& entry_rows = cells_of<Column::Integers>(values, "entry");
  const auto& series_rows = cells_of<Column::Integers>(values, "series");
  const auto& numbers = cells_of<Column::Reals>(values, "value");
  const auto& bounds = cells_of<Column::Reals>(values, "bound");
  const auto& texts = cells_of<Column::Texts>(values, "text");
  history.values.reserve(values.rows());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    history.values.push_back({checked_row(entry_rows[row], entries.rows(), "entry"),
                              checked_row(series_rows[row], series.rows(), "series"), numbers[row], bounds[row],
                              texts[row]});
  }
  return history;
}

}  // namespace

bool is_history_file(const std::filesystem::path& path) try {
  return std::filesystem::is_regular_file(path) && is_hdf5_file(path) &&
         file_format_name(path) == history_format().name;
} catch (const InputError&) {
  // Whoever reads the file names the fault.
  return false;
}

History read_history(const std::filesystem::path& path) {
  const TableGroups groups = read_table_file(path, history_format(), {"entries", "series", "values"});
  try {
    return history_of_tables(groups.at("entries"), groups.at("series"), groups.at("values"));
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

void write_history(const std::filesystem::path& path, const History& history) {
  if (history.values.size() > kMaxTableRows) {
    throw InputError(fmt::format("{}: a history holds at most {} values; start another", path.string(), kMaxTableRows));
  }
  using Texts = Column::Texts;
  const auto kind_name = [](const History::Series& each) { return kKindNames.at(static_cast<std::size_t>(each.kind)); };
  TableGroups groups;
  groups["entries"].columns = {column_of<Texts>("commit", history.entries, &History::Entry::commit),
                               column_of<Texts>("machine", history.entries, &History::Entry::machine),
                               column_of<Column::Integers>("time", history.entries, &History::Entry::time),
                               column_of<Texts>("source", history.entries, &History::Entry::source),
                               column_of<Texts>("toolchain", history.entries, &History::Entry::toolchain)};
  groups["series"].columns = {column_of<Texts>("case_id", history.series, &History::Series::case_id),
                              column_of<Texts>("case", history.series, &History::Series::case_name),
                              column_of<Texts>("metric", history.series, &History::Series::metric),
                              column_of<Texts>("kind", history.series, kind_name)};
  groups["values"].columns = {column_of<Column::Integers>("entry", history.values, &History::Value::entry),
                              column_of<Column::Integers>("series", history.values, &History::Value::series),
                              column_of<Column::Reals>("value", history.values, &History::Value::value),
                              column_of<Column::Reals>("bound", history.values, &History::Value::bound),
                              column_of<Texts>("text", history.values, &History::Value::text)};
  write_table_file(path, history_format(), groups);
}

}  // namespace beliefbench::tracking
