// A sheet as floats. One cannot cross pages, so a longer table continues in another.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "render/latex_grid.hpp"
#include "render/sheet_formats.hpp"

namespace beliefbench {
namespace {

constexpr double kTallestFloat = 530;
constexpr double kBreakHeight = 4;
constexpr double kNoteLine = 8;
constexpr double kNoteSize = 0.94;  // The letters of 7 pt are wide for their height.
constexpr double kCaptionSize = 11.0 / 8;

// A table that is too wide shrinks if the document has graphicx, and otherwise spreads into both margins.
constexpr std::string_view kEndTabular =
    "\\bottomrule\n\\end{tabular}\n\\end{lrbox}\n"
    R"(\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi)"
    "\n\\centerline{\\usebox0}\\smallskip\n";

std::string latex_label(const std::string& label) {
  const auto is_plain = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 ||
                             std::string_view(":._-/").find(static_cast<char>(letter)) != std::string_view::npos);
  };
  if (std::ranges::all_of(label, is_plain)) return label.empty() ? "" : "\\label{" + label + "}\n";
  throw InputError(fmt::format("{}: '{}' may hold only letters, digits and any of :._-/", field_name("label"), label));
}

std::vector<LatexLines> latex_notes(const Sheet& sheet, double width) {
  std::vector<LatexLines> notes;
  const auto add = [&](const std::string& latex) {
    notes.push_back({latex + "\\par\n", kNoteLine * latex_lines(latex, width / kNoteSize)});
  };
  for (std::size_t note = 0; note < sheet.footnotes.size(); ++note)
    add(fmt::format("[{}]~{}", note_letters({note}), latex_words(sheet, sheet.footnotes[note])));
  for (const std::string& note : sheet.notes) add(latex_words(sheet, note));
  return notes;
}

double height_of(const std::vector<LatexLines>& parts) {
  double height = 0;
  for (const LatexLines& part : parts) height += part.height;
  return height;
}

// What each float holds. They are about equally full, so that the last is not left with a note alone.
std::vector<std::string> float_bodies(const Sheet& sheet, const std::vector<Tabular>& tabulars,
                                      const std::vector<LatexLines>& notes, double room) {
  const auto whole = [&](const Tabular& each) {
    return each.head.height + height_of(each.rows) + kBreakHeight * static_cast<double>(sheet.breaks.size());
  };
  double total = height_of(notes);
  for (const Tabular& each : tabulars) total += whole(each);
  const double share = total <= room ? room : std::min(room, total / std::ceil(total / (room - 50)) + 50);
  std::vector<LatexLines> floats(1);
  const auto add = [&](const LatexLines& part) {
    floats.back().source += part.source;
    floats.back().height += part.height;
  };
  const auto lacks_room = [&](double height, double limit) {
    return floats.back().height > 0 && floats.back().height + height > limit;
  };
  for (const Tabular& tabular : tabulars) {
    const LatexLines head{"\\begin{lrbox}{0}\n" + tabular.head.source, tabular.head.height};
    const bool stays_whole = tabulars.size() > 1 && whole(tabular) <= room;
    if (lacks_room(whole(tabular), room)) floats.emplace_back();
    add(head);
    for (std::size_t row = 0; row < tabular.rows.size(); ++row) {
      if (row > 0 && !stays_whole && lacks_room(tabular.rows[row].height, share)) {
        add({std::string(kEndTabular)});
        floats.push_back(head);
      } else if (row > 0 && sheet.breaks.contains(row)) {
        add({"\\addlinespace[4pt]\n", kBreakHeight});
      }
      add(tabular.rows[row]);
    }
    add({std::string(kEndTabular)});
  }
  for (const LatexLines& note : notes) {
    const bool opens = &note == &notes.front();
    const bool is_new = lacks_room(opens && height_of(notes) <= room ? height_of(notes) : note.height, room);
    if (is_new) floats.emplace_back();
    if (opens || is_new) add({"\\fontsize{7}{8}\\selectfont\n"});
    add(note);
  }
  std::vector<std::string> bodies(floats.size());
  std::ranges::transform(floats, bodies.begin(), &LatexLines::source);
  return bodies;
}

}  // namespace

std::string latex_of(const Sheet& sheet) {
  const std::vector<Tabular> tabulars = tabulars_of(sheet);
  // The starred float spans both columns of a page that has two, and is otherwise the plain one.
  const bool is_wide = std::ranges::max(tabulars, {}, &Tabular::width).width > kTwoColumnWidth;
  const double width = is_wide ? kTextWidth : kTwoColumnWidth;
  const std::string caption = sheet.latex_title.empty() ? latex_words(sheet, sheet.title) : sheet.latex_title;
  const double caption_lines = latex_lines("Table 10: (continued) " + caption, width / kCaptionSize);
  const double room = std::max(kTallestFloat - 15 - kCaptionSize * kLatexLine * caption_lines, kTallestFloat / 2);
  std::string out = "% Needs \\usepackage{booktabs}; with graphicx, a wide table shrinks to fit.\n";
  std::size_t count = 0;
  for (const std::string& body : float_bodies(sheet, tabulars, latex_notes(sheet, width), room)) {
    const bool continues = count++ > 0;
    // LaTeX can hold back only so many floats.
    if (count % 4 == 0) out += "\\clearpage\n";
    out += fmt::format(
        "\\begin{{{0}}}[htbp]\n{1}{2}\\smallskip\\raggedright\\fontsize{{8}}{{9.5}}\\selectfont"
        "\\setlength{{\\tabcolsep}}{{3pt}}\n{3}\\end{{{0}}}\n",
        is_wide ? "table*" : "table",
        caption.empty() ? ""
        : continues     ? "\\addtocounter{table}{-1}\\caption{" + caption + " (continued)}\n"
                        : "\\caption{" + caption + "}\n",
        continues ? "" : latex_label(sheet.label), body);
  }
  return out;
}

}  // namespace beliefbench
