#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "beliefbench/model/errors.hpp"
#include "render/escape.hpp"
#include "render/sheet_formats.hpp"
#include "text/units.hpp"

namespace beliefbench {
namespace {

// A table that is too wide shrinks if the document has graphicx, and otherwise spreads into both margins.
constexpr std::string_view kPlaceTable =
    R"(\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi)"
    "\n\\centerline{\\usebox0}\n";

std::string latex_marks(const std::set<std::size_t>& notes) {
  return notes.empty() ? "" : "\\textsuperscript{" + note_letters(notes) + "}";
}

// A number is set as mathematics where that shows: a sign, or a power. Its unit or spread stays text.
std::string latex_value(const SheetCell& cell) {
  if (cell.kind == SheetCell::Kind::kEmpty && cell.shown == "-") return "--";
  const std::size_t start = cell.shown.starts_with('<') ? 1 : 0;
  const std::size_t end = std::min(cell.shown.find(' '), cell.shown.size());
  std::string number = cell.shown.substr(start, end - start);
  if (cell.kind != SheetCell::Kind::kNumber || number.find_first_not_of("0123456789.e-^") != std::string::npos) {
    return escape_latex(cell.shown);
  }
  const std::string rest = cell.shown.substr(end);
  const std::string unit = rest.starts_with(" us") ? " $\\mu$" + escape_latex(rest.substr(2)) : escape_latex(rest);
  if (const std::size_t power = number.find_first_of("e^"); power != std::string::npos) {
    number = fmt::format("{}{}^{{{}}}", number.substr(0, power), number[power] == 'e' ? "{\\times}10" : "",
                         number.substr(power + 1));
  } else if (start == 0 && !number.starts_with('-')) {
    return grouped_digits(number, "{,}") + unit;
  }
  return fmt::format("${}{}${}", start > 0 ? "{<}" : "", number, unit);
}

// The project's own words become a heading; a group may be a user's name, and stays as it is.
std::string latex_heading(const SheetColumn& column) {
  std::string heading = heading_of(column);
  if (heading == "k" || heading == "n" || heading == "w") return "$" + heading + "$";
  if (heading == "R^2") return "$R^2$";
  if (heading == column.name) std::ranges::replace(heading, '_', ' ');
  if (!heading.empty() && heading[0] >= 'a' && heading[0] <= 'z')
    heading[0] = static_cast<char>(heading[0] - 'a' + 'A');
  return escape_latex(heading);
}

std::string latex_label(const std::string& label) {
  const auto is_plain = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 ||
                             std::string_view(":._-/").find(static_cast<char>(letter)) != std::string_view::npos);
  };
  if (std::ranges::all_of(label, is_plain)) return label.empty() ? "" : "\\label{" + label + "}\n";
  throw InputError(fmt::format("{}: '{}' may hold only letters, digits and any of :._-/", field_name("label"), label));
}

std::string latex_head(const Sheet& sheet) {
  std::string alignment;
  std::string headings;
  for (std::size_t index = 0; index < sheet.columns.size(); ++index) {
    const SheetColumn& column = sheet.columns[index];
    alignment += is_numeric(sheet, index) ? 'r' : 'l';
    headings += (index > 0 ? " & " : "") + latex_heading(column) + latex_marks(column.notes);
  }
  std::string groups;
  std::string rules;
  for (const ColumnSpan& span : column_spans(sheet)) {
    groups += fmt::format("{}\\multicolumn{{{}}}{{c}}{{{}}}", span.first > 0 ? " & " : "", span.count,
                          escape_latex(span.group));
    if (!span.group.empty()) rules += fmt::format("\\cmidrule(lr){{{}-{}}}", span.first + 1, span.first + span.count);
  }
  if (!groups.empty()) groups += " \\\\\n" + rules + "\n";
  // The empty group keeps a heading in brackets or parentheses from being read as an argument of the rule above it.
  return fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{}{{}}{} \\\\\n\\midrule\n",
                     alignment.empty() ? "l" : alignment, groups, headings);
}

std::string latex_notes(const Sheet& sheet) {
  std::string notes;
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note) {
    notes += latex_marks({note}) + "\\," + escape_latex(sheet.footnotes[note]) + "\\par\n";
  }
  for (const std::string& note : sheet.notes) notes += escape_latex(note) + "\\par\n";
  return notes.empty() ? notes : "\\par\\smallskip\\raggedright\\scriptsize\n" + notes;
}

}  // namespace

std::string latex_of(const Sheet& sheet) {
  const std::string head = latex_head(sheet);
  std::string out = "% Needs \\usepackage{booktabs}; with graphicx, a wide table shrinks to fit.\n";
  for (std::size_t first = 0; first == 0 || first < sheet.rows.size(); first += kRowsInOneFloat) {
    const std::size_t end = std::min(first + kRowsInOneFloat, sheet.rows.size());
    // LaTeX can hold back only so many floats.
    if (first > 0) out += "\\clearpage\n";
    out += "\\begin{table}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n";
    if (!sheet.title.empty()) {
      out += fmt::format("\\caption{{{}{}}}\n", escape_latex(sheet.title), first > 0 ? " (continued)" : "");
    }
    if (first == 0) out += latex_label(sheet.label);
    out += "\\begin{lrbox}{0}\n" + head;
    for (std::size_t row = first; row < end; ++row) {
      if (row > first && sheet.breaks.contains(row)) out += "\\addlinespace\n";
      for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
        const SheetCell& cell = sheet.rows[row][column];
        out += (column > 0 ? " & " : "") + latex_value(cell) + latex_marks(cell.notes);
      }
      out += " \\\\\n";
    }
    out += "\\bottomrule\n\\end{tabular}\n\\end{lrbox}\n";
    out += kPlaceTable;
    if (end == sheet.rows.size()) out += latex_notes(sheet);
    out += "\\end{table}\n";
  }
  return out;
}

}  // namespace beliefbench
