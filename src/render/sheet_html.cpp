#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "render/escape.hpp"
#include "render/sheet_formats.hpp"
#include "text/unicode.hpp"

namespace beliefbench {
namespace {

// In brackets, since after a number a raised letter alone reads as an exponent.
std::string html_marks(const std::set<std::size_t>& notes) {
  return notes.empty() ? "" : "<sup>[" + note_letters(notes) + "]</sup>";
}

// The attributes of each column's cells. Key columns stay in view while the others scroll, as many as leave room on a
// phone: numbers first, then those with the most values. Each must be told where it stops, so its width is set, in em.
std::vector<std::string> column_attributes(const Sheet& sheet) {
  constexpr double kMostPinned = 19;
  std::vector<std::string> attributes;
  std::set<std::tuple<bool, std::size_t, std::size_t, double>, std::greater<>> keys;
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    attributes.emplace_back(is_numeric(sheet, column) ? " class=\"number\"" : "");
    if (!sheet.columns[column].is_key) continue;
    std::size_t letters = std::max<std::size_t>(heading_of(sheet.columns[column]).size(), 2);
    std::set<std::string_view> values;
    for (const std::vector<SheetCell>& row : sheet.rows) {
      letters = std::max(letters, characters_of(row[column].shown).size() + 2 * row[column].notes.size());
      values.insert(row[column].shown);
    }
    keys.emplace(is_numeric(sheet, column), values.size(), column, 1.3 + 0.55 * static_cast<double>(letters));
  }
  std::map<std::size_t, double> pinned;
  double total = 0;
  for (const auto& [is_number, values, column, width] : keys) {
    if (total + width <= kMostPinned) total += pinned[column] = width;
  }
  double left = 0;
  for (const auto& [column, width] : pinned) {
    attributes[column] += fmt::format(" data-pinned style=\"left:{:.2f}em;min-width:{:.2f}em\"", left, width);
    left += width;
  }
  return attributes;
}

std::string html_cell(const SheetCell& cell, const std::string& attributes) {
  constexpr std::size_t kLongestUnbroken = 60;
  std::string text = escape_html(cell.kind == SheetCell::Kind::kNumber ? grouped_numbers(cell.shown, ",") : cell.shown);
  if (cell.shown.size() > kLongestUnbroken) text = "<span class=\"long\">" + text + "</span>";
  return fmt::format("<td{}>{}{}</td>", attributes, text, html_marks(cell.notes));
}

std::string html_notes(const Sheet& sheet) {
  std::string items;
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note)
    items += fmt::format("<li>{} {}</li>\n", html_marks({note}), escape_html(sheet.footnotes[note]));
  for (const std::string& note : sheet.notes) items += "<li>" + escape_html(note) + "</li>\n";
  return items.empty() ? items : "<ul class=\"notes\">\n" + items + "</ul>\n";
}

}  // namespace

std::string html_of(const Sheet& sheet) {
  // On a narrow screen a page sets a small table as a block for each row, and lets a large one scroll.
  constexpr std::size_t kMostSmallRows = 24;
  bool is_small = sheet.rows.size() <= kMostSmallRows && column_spans(sheet).empty();
  for (std::size_t column = 0; column < sheet.columns.size(); ++column)
    is_small = is_small && !(sheet.columns[column].is_key && is_numeric(sheet, column));
  std::string out = fmt::format("<figure class=\"sheet{}\">\n", is_small ? " small" : "");
  if (!sheet.title.empty()) out += "<figcaption>" + escape_html(sheet.title) + "</figcaption>\n";
  out += "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead>\n";
  std::vector<std::string> attributes = column_attributes(sheet);
  std::string groups;
  for (const ColumnSpan& span : column_spans(sheet)) {
    if (!span.group.empty())
      groups += fmt::format(R"(<th colspan="{}" class="group">{}</th>)", span.count, escape_html(span.group));
    for (std::size_t index = 0; span.group.empty() && index < span.count; ++index)
      groups += "<th" + attributes[span.first + index] + "></th>";
  }
  if (!groups.empty()) out += "<tr>" + groups + "</tr>\n";
  out += "<tr>";
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const std::string heading = escape_html(heading_of(sheet.columns[column]));
    out += fmt::format("<th{}>{}{}</th>", attributes[column], heading, html_marks(sheet.columns[column].notes));
    if (is_small) attributes[column] += " data-heading=\"" + heading + "\"";
  }
  out += "</tr>\n</thead>\n<tbody>\n";
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    out += row > 0 && sheet.breaks.contains(row) ? "<tr class=\"break\">" : "<tr>";
    for (std::size_t column = 0; column < sheet.columns.size(); ++column)
      out += html_cell(sheet.rows[row][column], attributes[column]);
    out += "</tr>\n";
  }
  return out + "</tbody>\n</table></div>\n" + html_notes(sheet) + "</figure>\n";
}

}  // namespace beliefbench
