#pragma once

#include <string>
#include <string_view>

namespace beliefbench {

/// Each of these takes any bytes and gives valid UTF-8 that its format shows as that text, and never acts on.

/// One line that is safe for a terminal: control characters become \n, \t, \x1b and so on.
std::string printable(std::string_view text);

std::string escape_markdown(std::string_view text);
/// For content and for quoted attributes.
std::string escape_html(std::string_view text);
/// For pdflatex without packages. A character that its fonts lack becomes its code, such as [U+4E2D].
std::string escape_latex(std::string_view text);
/// A whole field. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_field(std::string_view text);
/// A whole string, with its quotes.
std::string json_string(std::string_view text);
/// A whole string, with its quotes, for a terminal in `noenhanced` mode.
std::string gnuplot_string(std::string_view text);

}  // namespace beliefbench
