#include "beliefbench/render/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "render/sheet_formats.hpp"
#include "text/units.hpp"

namespace beliefbench {
namespace {

void check_sheet_shape(const Sheet& sheet) {
  for (const std::vector<SheetCell>& row : sheet.rows) {
    if (row.size() == sheet.columns.size()) continue;
    throw std::invalid_argument(fmt::format("a row of the table '{}' has {} cells for {} columns", sheet.title,
                                            row.size(), sheet.columns.size()));
  }
}

}  // namespace

std::size_t Sheet::footnote(const std::string& text) {
  const std::size_t number = std::find(footnotes.begin(), footnotes.end(), text) - footnotes.begin();
  if (number == footnotes.size()) footnotes.push_back(text);
  return number;
}

std::vector<std::string> format_names(const std::vector<Format>& allowed) {
  const std::vector<std::string> all{"text", "markdown", "csv", "json", "latex", "html"};
  std::vector<std::string> names;
  names.reserve(allowed.size());
  for (const Format format : allowed) names.push_back(all.at(static_cast<std::size_t>(format)));
  return allowed.empty() ? all : names;
}

Format parse_format(std::string_view name, const std::vector<Format>& allowed) {
  const std::size_t place = parse_choice(name, field_name("format"), format_names(allowed));
  return allowed.empty() ? static_cast<Format>(place) : allowed[place];
}

bool is_for_programs(Format format) {
  return format == Format::kCsv || format == Format::kJson;
}

std::string render(const Sheet& sheet, Format format) {
  check_sheet_shape(sheet);
  if (format == Format::kMarkdown) return markdown_of(sheet);
  if (format == Format::kCsv) return csv_of({&sheet, 1}, false);
  if (format == Format::kJson) return json_of(sheet);
  if (format == Format::kLatex) return latex_of(sheet);
  if (format == Format::kHtml) return html_of(sheet);
  return text_of(sheet);
}

std::string render(std::span<const Sheet> sheets, Format format) {
  for (const Sheet& sheet : sheets) check_sheet_shape(sheet);
  if (format == Format::kCsv) return csv_of(sheets, true);
  const bool json = format == Format::kJson;
  std::string document;
  for (const Sheet& sheet : sheets) {
    if (!document.empty()) document += json ? ",\n" : "\n";
    document += render(sheet, format);
    if (json) document.pop_back();
  }
  return json ? "{\"tables\": [\n" + document + "\n]}\n" : document;
}

std::vector<ColumnSpan> column_spans(const Sheet& sheet) {
  std::vector<ColumnSpan> spans;
  for (std::size_t index = 0; index < sheet.columns.size(); ++index) {
    const std::string& group = sheet.columns[index].group;
    if (spans.empty() || spans.back().group != group) spans.push_back({group, index, 0});
    ++spans.back().count;
  }
  if (spans.size() == 1 && spans.front().group.empty()) spans.clear();
  return spans;
}

const std::string& heading_of(const SheetColumn& column) {
  return column.heading.empty() ? column.name : column.heading;
}

bool is_numeric(const Sheet& sheet, std::size_t column) {
  return std::any_of(sheet.rows.begin(), sheet.rows.end(),
                     [&](const std::vector<SheetCell>& row) { return row[column].kind == SheetCell::Kind::kNumber; });
}

std::string grouped_numbers(const std::string& text, std::string_view separator) {
  std::string grouped;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
    const std::size_t mark = grouped.find_last_not_of('-');
    const bool is_whole =
        mark == std::string::npos || std::string_view(" ($<").find(grouped[mark]) != std::string::npos;
    const std::string digits = text.substr(start, end - start);
    grouped += (is_whole ? grouped_digits(digits, separator) : digits) + text.substr(end, 1);
    start = end + 1;
  }
  return grouped;
}

std::string note_letters(const std::set<std::size_t>& notes) {
  std::string list;
  for (const std::size_t note : notes) {
    std::string letters;
    for (std::size_t rest = note + 1; rest > 0; rest = (rest - 1) / 26) {
      letters.insert(letters.begin(), static_cast<char>('a' + (rest - 1) % 26));
    }
    list += (list.empty() ? "" : ",") + letters;
  }
  return list;
}

}  // namespace beliefbench
