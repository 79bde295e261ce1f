#include "render/latex_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "render/escape.hpp"
#include "render/formulas.hpp"
#include "render/sheet_formats.hpp"

namespace beliefbench {
namespace {

constexpr double kColumnSpace = 6;
// A table up to this wide shrinks, to three quarters at worst, sooner than being split.
constexpr double kWidestWhole = 455;
constexpr double kWidestText = 130;

struct LatexColumn {
  const SheetColumn* head = nullptr;
  bool is_numeric = false;
  std::string heading = {};
  std::vector<std::string> cells = {};
  /// Spreads and marks hang to the right of numbers, in a column of their own, so that the digits stay in line.
  std::vector<std::string> tails = {};
  double tail_width = 0;
  /// With its text broken as far as still reads well, and unbroken.
  double least = 0;
  double full = 0;
};
using LatexColumns = std::vector<const LatexColumn*>;

std::string latex_heading(const Sheet& sheet, const SheetColumn& column) {
  std::string heading = heading_of(column);
  const bool is_verbatim = sheet.verbatim.contains(heading);
  if (heading == column.name) std::ranges::replace(heading, '_', ' ');
  heading = is_verbatim ? escape_latex(heading) : latex_words(sheet, heading);
  if (!heading.empty() && heading[0] >= 'a' && heading[0] <= 'z')
    heading[0] = static_cast<char>(heading[0] - 'a' + 'A');
  return heading + latex_marks(column.notes);
}

void add_latex_cell(LatexColumn& column, const Sheet& sheet, const SheetCell& cell) {
  std::string body = cell.kind == SheetCell::Kind::kEmpty && cell.shown == "-" ? "–" : cell.shown;
  std::string tail = latex_marks(cell.notes);
  if (cell.kind == SheetCell::Kind::kNumber) {
    for (std::size_t unit = 0; (unit = body.find(" us")) != std::string::npos;) body.replace(unit + 1, 1, "µ");
    const std::size_t spread = std::min({body.find(" ±"), body.find(" ("), body.size()});
    if (spread < body.size())
      tail.insert(0, "~" + grouped_numbers(latex_with_formulas(body.substr(spread + 1)), "{,}"));
    body = grouped_numbers(latex_with_formulas(body.substr(0, spread)), "{,}");
  } else {
    body = cell.has_formulas ? latex_with_formulas(body, sheet.verbatim) : escape_latex(body);
  }
  if (!column.is_numeric) body += std::exchange(tail, "");
  column.tail_width = std::max(column.tail_width, latex_width(tail));
  column.cells.push_back(std::move(body));
  column.tails.push_back(std::move(tail));
}

double longest_word(const std::string& latex) {
  double longest = 0;
  for (const std::string& word : split(latex, ' ')) longest = std::max(longest, latex_width(word));
  return std::min(1.05 * longest, kWidestText);
}

LatexColumn latex_column(const Sheet& sheet, std::size_t index, double share_of_group) {
  LatexColumn column{&sheet.columns[index], is_numeric(sheet, index), latex_heading(sheet, sheet.columns[index])};
  for (const std::vector<SheetCell>& row : sheet.rows) add_latex_cell(column, sheet, row[index]);
  for (const std::string& cell : column.cells) {
    const double width = latex_width(cell);
    const double broken = std::clamp(0.5 * width, longest_word(cell), kWidestText);
    column.least = std::max(column.least, column.tail_width + (column.is_numeric ? width : std::min(width, broken)));
    column.full = std::max(column.full, column.tail_width + width);
  }
  const double heading = latex_width(column.heading);
  column.least = std::max({column.least, std::min(heading, longest_word(column.heading)), share_of_group});
  column.full = std::max({column.full, heading, column.least});
  return column;
}

double total_width(const LatexColumns& columns, double LatexColumn::*width) {
  double total = 0;
  for (const LatexColumn* column : columns) total += column->*width + kColumnSpace;
  return total;
}

// Each starts with the keys, or with the rows' numbers if the keys leave too little room. A group stays together if it
// can.
std::vector<LatexColumns> latex_bands(const LatexColumns& all, const LatexColumn& numbers) {
  if (total_width(all, &LatexColumn::least) <= kWidestWhole) return {all};
  auto first = std::ranges::find_if(all, [](const LatexColumn* each) { return !each->head->is_key; });
  LatexColumns keys(all.begin(), first);
  if (keys.empty() || total_width(keys, &LatexColumn::least) > 0.85 * kTextWidth) {
    keys = {&numbers};
    first = all.begin();
  }
  std::vector<LatexColumns> bands{keys};
  for (auto next = first; next != all.end(); ++next) {
    const std::string& group = (*next)->head->group;
    const bool opens_group = !group.empty() && (next == first || group != (*(next - 1))->head->group);
    const auto end = std::find_if(next + 1, all.end(),
                                  [&](const LatexColumn* each) { return !opens_group || each->head->group != group; });
    const double width = total_width(bands.back(), &LatexColumn::least) + total_width({next, end}, &LatexColumn::least);
    if (width > 1.1 * kTextWidth && bands.back().size() > keys.size()) bands.push_back(keys);
    bands.back().push_back(*next);
  }
  return bands;
}

// Appends a cell, broken into lines if it is too wide. Headings stand on their last line, and cells hang from the
// first.
void add_to_row(LatexLines& row, std::string latex, double width, char side, std::size_t span = 0) {
  const double lines = latex_lines(latex, width);
  row.height = std::max(row.height, kLatexLine * lines);
  if (lines > 1) {
    const char* ragged = side == 'l' ? "raggedright" : side == 'r' ? "raggedleft" : "centering";
    latex = fmt::format("\\parbox[{}]{{{:.0f}pt}}{{\\{}\\strut {}\\strut}}", span > 0 ? 'b' : 't', std::ceil(width),
                        ragged, latex);
  }
  row.source += (span > 1 || side == 'c' ? fmt::format("\\multicolumn{{{}}}{{c}}{{{}}}", span, latex) : latex) + " & ";
}

void end_row(LatexLines& row) {
  if (!row.source.empty()) row.source.replace(row.source.size() - 2, 2, "\\\\\n");
}

Tabular tabular_of(const LatexColumns& columns, std::size_t rows) {
  const double least = total_width(columns, &LatexColumn::least);
  const double full = total_width(columns, &LatexColumn::full);
  const double ease = full > least ? std::clamp((kTextWidth - least) / (full - least), 0.0, 1.0) : 1;
  Tabular tabular{{}, std::vector<LatexLines>(rows), least + ease * (full - least)};
  std::string alignment;
  std::string rules;
  LatexLines groups;
  LatexLines headings;
  std::size_t place = 0;
  std::size_t group_span = 0;
  double group_width = 0;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const LatexColumn& column = *columns[index];
    const double width = column.least + ease * (column.full - column.least);
    const bool has_tails = column.tail_width > 0;
    const char side = column.is_numeric ? 'r' : 'l';
    alignment += has_tails ? "r@{}l" : std::string(1, side);
    add_to_row(headings, column.heading, width, has_tails ? 'c' : side, has_tails ? 2 : 1);
    for (std::size_t row = 0; row < rows; ++row) {
      add_to_row(tabular.rows[row], column.cells[row], width, side);
      if (has_tails) tabular.rows[row].source += column.tails[row] + " & ";
    }
    group_span += has_tails ? 2 : 1;
    group_width += width + kColumnSpace;
    const std::string& group = column.head->group;
    if (index + 1 < columns.size() && columns[index + 1]->head->group == group) continue;
    if (!group.empty()) rules += fmt::format("\\cmidrule(lr){{{}-{}}}", place + 1, place + group_span);
    place += group_span;
    const std::string name = escape_latex(group);
    add_to_row(groups, name, std::max(std::exchange(group_width, 0), longest_word(name)), 'c',
               std::exchange(group_span, 0));
  }
  for (LatexLines& row : tabular.rows) end_row(row);
  end_row(headings);
  end_row(groups);
  constexpr double kRules = 22;
  // The empty group keeps a heading in parentheses from being read as an argument of the rule above it.
  tabular.head = {
      fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{}{}\\midrule\n", alignment.empty() ? "l" : alignment,
                  rules.empty() ? "" : groups.source + rules + "{}\n", headings.source),
      kRules + headings.height + (rules.empty() ? 0 : groups.height + 5)};
  return tabular;
}

}  // namespace

double latex_width(const std::string& latex) {
  const auto is_letter = [&](std::size_t at) { return std::isalpha(static_cast<unsigned char>(latex[at])) != 0; };
  double width = 0;
  bool in_math = false;
  for (std::size_t at = 0; at < latex.size(); ++at) {
    const auto is_among = [&](std::string_view all) { return all.find(latex[at]) != std::string_view::npos; };
    if (is_among("\\") && ++at < latex.size()) {
      width += is_among(",") ? 1.4 : 6.6;
      while (is_letter(at) && is_letter(at + 1)) ++at;
    } else if (is_among("${}^_")) {
      in_math ^= is_among("$");
    } else if (is_among(in_math ? "+-=<>" : "mw+=") || (is_letter(at) && latex[at] < 'a')) {
      width += is_among("MW") ? 8.5 : 6.6;
    } else {
      width += is_among("fijlrst.,:;'()[]-~ ") ? 2.95 : 4.3;
    }
  }
  return width;
}

double latex_lines(const std::string& latex, double width) {
  // Lines that end between words are not full.
  const double lines = latex_width(latex) / width;
  return lines <= 1.001 ? 1 : std::ceil(lines / (1 - std::min(20 / width, 0.3)));
}

std::string latex_marks(const std::set<std::size_t>& notes) {
  return notes.empty() ? "" : "~[" + note_letters(notes) + "]";
}

std::string latex_words(const Sheet& sheet, const std::string& text) {
  return sheet.has_formulas ? latex_with_formulas(text, sheet.verbatim) : escape_latex(text);
}

std::vector<Tabular> tabulars_of(const Sheet& sheet) {
  std::vector<double> shares(sheet.columns.size());
  for (const ColumnSpan& span : column_spans(sheet)) {
    const double width = std::min(latex_width(escape_latex(span.group)), kWidestText) + kColumnSpace;
    std::fill_n(&shares[span.first], span.count, width / static_cast<double>(span.count) - kColumnSpace);
  }
  std::vector<LatexColumn> columns(sheet.columns.size());
  LatexColumns all;
  for (std::size_t index = 0; index < columns.size(); ++index)
    all.push_back(&(columns[index] = latex_column(sheet, index, shares[index])));
  Sheet numbering{"", {{"row"}}};
  while (numbering.rows.size() < sheet.rows.size())
    numbering.rows.push_back({SheetCell::integer(std::ssize(numbering.rows) + 1)});
  const LatexColumn numbers = latex_column(numbering, 0, 0);
  std::vector<Tabular> tabulars;
  for (const LatexColumns& band : latex_bands(all, numbers)) tabulars.push_back(tabular_of(band, sheet.rows.size()));
  return tabulars;
}

}  // namespace beliefbench
