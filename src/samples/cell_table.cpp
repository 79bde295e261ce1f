#include "samples/cell_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "numerics/checkpoint.hpp"
#include "samples/records.hpp"

namespace beliefbench::samples {
namespace {

CellTable open_held(const SampleSource& source) {
  const std::vector<HeldColumn>& columns = *source.held;
  const std::size_t rows = columns.empty() ? 0 : columns.front().rows.size();
  if (rows == 0) refuse_file(source.name, "has no samples");
  if (columns.size() > kMaxColumns)
    refuse_file(source.name, fmt::format("is over the limit of {} columns", kMaxColumns));
  const auto visit_first = [held = source.held](std::size_t count, const RowVisitor& visit) {
    std::vector<std::string_view> cells;
    for (std::size_t row = 0; row < count; ++row) {
      if (row % 1024 == 0) checkpoint();
      cells.clear();
      for (const HeldColumn& column : *held) {
        const auto index = static_cast<std::size_t>(column.rows.at(row));
        cells.push_back(index < column.values.size() ? trim_cell(column.values[index]) : "");
      }
      visit(row + 1, cells);
    }
  };
  CellTable table{source.name, CellTable::kRows};
  for (const HeldColumn& column : columns) table.names.emplace_back(trim_cell(column.name));
  table.has_header = std::ranges::count(table.names, "") < std::ssize(columns);
  visit_first(std::min(rows, kHeadRows), [&](std::size_t line, std::span<const std::string_view> cells) {
    table.head.push_back({line, {cells.begin(), cells.end()}});
  });
  table.visit_rows = [=](const RowVisitor& visit, std::vector<std::string>&) { visit_first(rows, visit); };
  return table;
}

// Entries are taken as they are parsed, so that a key that comes twice counts twice.
CellTable open_json_counts(const std::string& path) {
  using Json = nlohmann::json;
  std::vector<HeldColumn> columns{{"", {}, {}}, {"count", {}, {}}};
  const auto take = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth == 0) return true;
    const bool is_key = event == Json::parse_event_t::key;
    if (!is_key && !value.is_number()) {
      refuse_file(path, shown(columns[0].values.back()) +
                            R"( has no number; JSON must be one object of counts, such as {"01": 520, "10": 480})");
    }
    HeldColumn& column = columns[is_key ? 0 : 1];
    column.rows.push_back(static_cast<std::int32_t>(column.rows.size()));
    column.values.push_back(is_key ? value.get<std::string>() : value.dump());
    return is_key;
  };
  try {
    std::ignore = Json::parse(read_text_file(path, std::size_t{1} << 30), take);
  } catch (const Json::exception& error) {
    refuse_file(path, fmt::format("starts as JSON, but is not: {}", error.what()));
  }
  return open_held({path, std::make_shared<const std::vector<HeldColumn>>(std::move(columns))});
}

}  // namespace

Profile::Profile(std::span<const Row> rows, std::size_t column) {
  for (const Row& row : rows) {
    const CellKind kind = classify(row.cell(column));
    if (kind == CellKind::kMissing) continue;
    ++values[fold_case(row.cell(column))];
    ++kinds.at(static_cast<std::size_t>(kind));
    ++filled;
  }
}

void CellTable::refuse(std::size_t line, std::string_view cause) const {
  refuse_file(fmt::format("{}, {} {}", source, origin == kLines ? "line" : "row", line), cause);
}

CellTable open_cells(const SampleSource& source, const std::string& header) {
  if (source.held) return open_held(source);
  std::string start;
  TextFile(source.name).read_more(start);
  const std::size_t first = start.find_first_not_of(" \t\r\n");
  return first != std::string::npos && start[first] == '{' ? open_json_counts(source.name)
                                                           : open_delimited(source.name, header);
}

}  // namespace beliefbench::samples
