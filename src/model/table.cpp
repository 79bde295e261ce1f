#include "beliefbench/model/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench {

std::size_t Column::size() const {
  return std::visit([](const auto& cells) { return cells.size(); }, values);
}

Cell Column::cell(std::size_t row) const {
  return std::visit([row](const auto& cells) { return Cell(cells.at(row)); }, values);
}

const Column* Table::find(std::string_view name) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const Column& each) { return each.name == name; });
  return found == columns.end() ? nullptr : &*found;
}

const Column& Table::at(std::string_view name, const std::string& what) const {
  if (const Column* column = find(name)) return *column;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  throw InputError((what.empty() ? "" : what + ": ") + unknown_name_message("column", name, names));
}

std::string cell_text(const Cell& cell) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, cell);
}

}  // namespace beliefbench
