// A sheet for a terminal, and as Markdown, which is padded so that it reads well unrendered too.
#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "render/escape.hpp"
#include "render/sheet_formats.hpp"

namespace beliefbench {
namespace {

using TextGrid = std::vector<std::vector<std::string>>;
constexpr std::size_t kColumnGap = 2;

// fmt pads by the width on a terminal, so the padding that it adds tells that width.
std::size_t display_width(const std::string& text) {
  const std::size_t room = 2 * text.size() + 1;
  return room + text.size() - fmt::formatted_size("{:<{}}", text, room);
}

std::string padded(const std::string& text, std::size_t width, bool to_right) {
  const std::string blanks(width - std::min(width, display_width(text)), ' ');
  return to_right ? blanks + text : text + blanks;
}

std::size_t widest(const TextGrid& grid, std::size_t column) {
  std::size_t width = 0;
  for (const std::vector<std::string>& row : grid) width = std::max(width, display_width(row[column]));
  return width;
}

std::string ended_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

// The headings, then the rows, with what `write` makes of each text and its notes.
template <class Write>
TextGrid grid_of(const Sheet& sheet, Write write) {
  TextGrid grid(1);
  for (const SheetColumn& column : sheet.columns) grid[0].push_back(write(heading_of(column), column.notes));
  for (const std::vector<SheetCell>& row : sheet.rows) {
    grid.emplace_back();
    for (const SheetCell& cell : row) grid.back().push_back(write(cell.shown, cell.notes));
  }
  return grid;
}

// Marks and spreads hang to the right of a column of numbers, so that the digits stay in line.
TextGrid aligned_text_grid(const Sheet& sheet) {
  TextGrid grid = grid_of(sheet, [](const std::string& text, const auto&) { return printable(text); });
  TextGrid marks = grid_of(sheet, [](const std::string&, const auto& notes) {
    return notes.empty() ? "" : " [" + note_letters(notes) + "]";
  });
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    for (std::size_t row = 1; row < grid.size(); ++row) {
      std::string& text = grid[row][column];
      const std::size_t spread = text.find(" ±");
      if (spread == std::string::npos || sheet.rows[row - 1][column].kind != SheetCell::Kind::kNumber) continue;
      marks[row][column].insert(0, text.substr(spread));
      text.erase(spread);
    }
    const std::size_t number_width = is_numeric(sheet, column) ? widest(grid, column) : 0;
    for (std::size_t row = 0; row < grid.size(); ++row) {
      grid[row][column] = padded(grid[row][column], number_width, true) + marks[row][column];
    }
    const std::size_t width = widest(grid, column);
    for (std::vector<std::string>& row : grid) row[column] = padded(row[column], width, false);
  }
  return grid;
}

// Widens the first column of a group whose name needs more room than its columns have.
std::string group_line(const Sheet& sheet, TextGrid& grid) {
  std::string line;
  for (const ColumnSpan& span : column_spans(sheet)) {
    std::size_t room = kColumnGap * (span.count - 1);
    for (std::size_t index = 0; index < span.count; ++index) room += display_width(grid[0][span.first + index]);
    const std::string name = printable(span.group);
    const std::size_t width = display_width(name);
    if (width > room) {
      for (std::vector<std::string>& row : grid) row[span.first].insert(0, width - room, ' ');
    }
    const bool ruled = !name.empty() && room >= width + 2;
    line += ruled ? name + ' ' + std::string(room - width - 1, '-') : padded(name, room, false);
    line.append(kColumnGap, ' ');
  }
  return line.empty() ? line : ended_line(line);
}

}  // namespace

std::string wrapped(const std::string& text, std::size_t columns, std::size_t indent) {
  std::string lines;
  std::string line;
  for (const std::string& word : split(printable(text), ' ')) {
    if (!line.empty() && line.size() + 1 + word.size() > columns) {
      lines += line + '\n';
      line = std::string(indent, ' ') + word;
    } else {
      line += (line.empty() ? "" : " ") + word;
    }
  }
  return lines + line + '\n';
}

std::string text_of(const Sheet& sheet) {
  TextGrid grid = aligned_text_grid(sheet);
  std::string out = sheet.title.empty() ? "" : printable(sheet.title) + "\n\n";
  out += group_line(sheet, grid);
  std::vector<std::string> rule;
  for (const std::string& heading : grid[0]) rule.emplace_back(display_width(heading), '-');
  grid.insert(grid.begin() + 1, rule);
  for (std::size_t row = 0; row < grid.size(); ++row) {
    if (row > 2 && sheet.breaks.contains(row - 2)) out += '\n';
    std::string line;
    for (const std::string& cell : grid[row]) line += cell + std::string(kColumnGap, ' ');
    out += ended_line(line);
  }
  if (!sheet.notes.empty() || !sheet.footnotes.empty()) out += '\n';
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note) {
    constexpr std::size_t kNoteColumns = 120;
    out += wrapped(fmt::format("[{}] {}", note_letters({note}), sheet.footnotes[note]), kNoteColumns, 4);
  }
  for (const std::string& note : sheet.notes) out += printable(note) + '\n';
  return out;
}

std::string markdown_of(const Sheet& sheet) {
  TextGrid grid = grid_of(sheet, [](const std::string& text, const auto& notes) {
    return escape_markdown(text) + (notes.empty() ? "" : "<sup>[" + note_letters(notes) + "]</sup>");
  });
  std::vector<std::string> rule;
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const std::string& group = sheet.columns[column].group;
    if (!group.empty()) grid[0][column].insert(0, escape_markdown(group) + "<br>");
    const bool numeric = is_numeric(sheet, column);
    const std::size_t width = std::max<std::size_t>(widest(grid, column), 3);
    for (std::vector<std::string>& row : grid) row[column] = padded(row[column], width, numeric);
    rule.push_back(std::string(width - 1, '-') + (numeric ? ':' : '-'));
  }
  grid.insert(grid.begin() + 1, rule);
  std::string out = sheet.title.empty() ? "" : "**" + escape_markdown(sheet.title) + "**\n\n";
  for (const std::vector<std::string>& row : grid) {
    for (const std::string& cell : row) out += "| " + cell + ' ';
    out += "|\n";
  }
  if (!sheet.notes.empty() || !sheet.footnotes.empty()) out += '\n';
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note) {
    out += fmt::format("- <sup>[{}]</sup> {}\n", note_letters({note}), escape_markdown(sheet.footnotes[note]));
  }
  for (const std::string& note : sheet.notes) out += "- " + escape_markdown(note) + '\n';
  return out;
}

}  // namespace beliefbench
