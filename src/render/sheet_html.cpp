#include <fmt/format.h>

#include "render/escape.hpp"
#include "render/sheet_formats.hpp"

namespace beliefbench {
namespace {

std::string html_cell(std::string_view tag, bool numeric, const std::string& text, const std::set<std::size_t>& notes,
                      const std::string& heading = {}) {
  constexpr std::size_t kLongestUnbroken = 60;
  const char* style = numeric ? " class=\"number\"" : text.size() > kLongestUnbroken ? " class=\"long\"" : "";
  return fmt::format("<{0}{4}{1}>{2}{3}</{0}>", tag, style, escape_html(text),
                     notes.empty() ? "" : "<sup>" + note_letters(notes) + "</sup>",
                     heading.empty() ? "" : " data-heading=\"" + escape_html(heading) + "\"");
}

std::string html_notes(const Sheet& sheet) {
  std::string items;
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note) {
    items += fmt::format("<li><sup>{}</sup> {}</li>\n", note_letters({note}), escape_html(sheet.footnotes[note]));
  }
  for (const std::string& note : sheet.notes) items += "<li>" + escape_html(note) + "</li>\n";
  return items.empty() ? items : "<ul class=\"notes\">\n" + items + "</ul>\n";
}

}  // namespace

std::string html_of(const Sheet& sheet) {
  // On a narrow screen a page sets a small table as a block for each row, and lets a large one scroll.
  constexpr std::size_t kMostSmallRows = 24;
  const bool is_small = sheet.rows.size() <= kMostSmallRows && column_spans(sheet).empty();
  std::string out = fmt::format("<figure class=\"sheet{}\">\n", is_small ? " small" : "");
  if (!sheet.title.empty()) out += "<figcaption>" + escape_html(sheet.title) + "</figcaption>\n";
  out += "<div class=\"scroll\" tabindex=\"0\"><table>\n<thead>\n";
  std::string groups;
  for (const ColumnSpan& span : column_spans(sheet)) {
    groups += fmt::format("<th colspan=\"{}\"{}>{}</th>", span.count, span.group.empty() ? "" : " class=\"group\"",
                          escape_html(span.group));
  }
  if (!groups.empty()) out += "<tr>" + groups + "</tr>\n";
  std::vector<bool> numeric;
  out += "<tr>";
  for (const SheetColumn& column : sheet.columns) {
    numeric.push_back(is_numeric(sheet, numeric.size()));
    out += html_cell("th", numeric.back(), heading_of(column), column.notes);
  }
  out += "</tr>\n</thead>\n<tbody>\n";
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    out += row > 0 && sheet.breaks.contains(row) ? "<tr class=\"break\">" : "<tr>";
    for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
      const SheetCell& cell = sheet.rows[row][column];
      out +=
          html_cell("td", numeric[column], cell.shown, cell.notes, is_small ? heading_of(sheet.columns[column]) : "");
    }
    out += "</tr>\n";
  }
  return out + "</tbody>\n</table></div>\n" + html_notes(sheet) + "</figure>\n";
}

}  // namespace beliefbench
