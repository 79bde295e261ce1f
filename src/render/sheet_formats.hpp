#pragma once

#include <functional>
#include <ostream>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/render/sheet.hpp"

namespace beliefbench {

std::string text_of(const Sheet& sheet);
std::string markdown_of(const Sheet& sheet);
std::string latex_of(const Sheet& sheet);
std::string html_of(const Sheet& sheet);
std::string json_of(const Sheet& sheet);
std::string json_of_row(const Sheet& sheet, std::size_t row);
/// One table with the columns of them all.
std::string csv_of(std::span<const Sheet> sheets, bool with_titles);

/// Rows that are made as they are written, in place of a sheet's own.
struct RowSource {
  std::size_t count;
  std::function<std::vector<SheetCell>(std::size_t)> row;
};
void write_csv(std::ostream& out, const Sheet& sheet, const RowSource& rows);
void write_json(std::ostream& out, const Sheet& sheet, const RowSource& rows);

/// Lines for a terminal, broken between words. All but the first are indented.
std::string wrapped(const std::string& text, std::size_t columns, std::size_t indent);

/// Neighbouring columns of one group.
struct ColumnSpan {
  std::string group;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Covers every column; empty if none has a group.
std::vector<ColumnSpan> column_spans(const Sheet& sheet);
const std::string& heading_of(const SheetColumn& column);
/// Whether a column is aligned to the right: it is if it holds any number.
bool is_numeric(const Sheet& sheet, std::size_t column);
/// With the digits of each number grouped, other than those of a fraction or an exponent.
std::string grouped_numbers(const std::string& text, std::string_view separator);
/// The letters of footnotes, such as "a,c".
std::string note_letters(const std::set<std::size_t>& notes);

}  // namespace beliefbench
