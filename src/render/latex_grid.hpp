#pragma once

#include <set>
#include <string>
#include <vector>

#include "beliefbench/render/sheet.hpp"

namespace beliefbench {

/// Lengths are in points, estimated for Computer Modern at 8 pt. These are those of the class `article`.
inline constexpr double kTextWidth = 345;
inline constexpr double kTwoColumnWidth = 229;
inline constexpr double kLatexLine = 9.5;

double latex_width(const std::string& latex);
/// How many lines it takes when it is broken between words.
double latex_lines(const std::string& latex, double width);

/// A footnote's mark. It stands on the line, in brackets, since after a number a raised letter reads as an exponent.
std::string latex_marks(const std::set<std::size_t>& notes);
/// The sheet's own words: its title, a heading or a note.
std::string latex_words(const Sheet& sheet, const std::string& text);

struct LatexLines {
  std::string source;
  double height = 0;
};

/// Some of a sheet's columns, narrow enough for a page.
struct Tabular {
  LatexLines head;
  std::vector<LatexLines> rows;
  double width = 0;
};

/// Long text is broken into lines. If that is not enough, there are several, each with the same rows.
std::vector<Tabular> tabulars_of(const Sheet& sheet);

}  // namespace beliefbench
