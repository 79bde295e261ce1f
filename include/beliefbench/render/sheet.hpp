#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

/// One value of a Sheet. CSV and JSON get `exact`; the formats for people get `shown`.
struct SheetCell {
  enum class Kind { kEmpty, kText, kNumber, kBoolean };

  Kind kind = Kind::kEmpty;
  std::string exact;
  std::string shown;
  std::set<std::size_t> notes;  ///< From Sheet::footnote().
  bool has_formulas = false;

  /// Nothing: null in JSON, an empty field in CSV and a dash for people.
  static SheetCell missing();
  static SheetCell text(std::string value);
  /// Words with formulas among them, as Sheet describes.
  static SheetCell formula(std::string value);
  static SheetCell boolean(bool value);
  static SheetCell integer(std::int64_t value);
  /// An integer of any size, from its decimal digits.
  static SheetCell big_integer(std::string digits);
  /// Shown to `digits` significant digits. NaN is missing.
  static SheetCell real(double value, int digits = 3);
  /// Shown with a unit that suits the size, such as "12.3 ms" and "4.00 MiB".
  static SheetCell seconds(double value);
  static SheetCell bytes(double value);

  /// The same value with other words for people, such as "+12%".
  SheetCell shown_as(std::string words) const;
  SheetCell with_note(std::size_t note) const;
};

struct SheetColumn {
  std::string name;                  ///< The key in CSV and JSON.
  std::string heading = {};          ///< For people; the name if empty.
  std::string group = {};            ///< A heading above it, which neighbours of the same group share.
  std::set<std::size_t> notes = {};  ///< From Sheet::footnote(); they apply to every row.
  bool is_key = false;  ///< It tells the rows apart, so it is repeated or kept in view when a table is too wide.
};

/// A titled table with notes. All its text is plain: each format escapes what it must.
///
/// Text that is declared to have formulas may hold the likes of "at most 2^(N+2) / (W - N)^2 + 2n layers", which LaTeX
/// sets as mathematics: variables of one letter, numbers such as 1e-6, + - * / ^, relations, a range 1..5, a space for
/// a product, and log, log2, ln, exp, sqrt, floor, ceil, min, max and sigma. The letters a, A, I, s, h and B are words.
struct Sheet {
  std::string title = {};
  std::vector<SheetColumn> columns = {};
  std::vector<std::vector<SheetCell>> rows = {};  ///< Each as long as `columns`.
  std::vector<std::string> notes = {};            ///< About the whole table.
  std::vector<std::string> footnotes = {};  ///< About the cells and columns that refer to them; lettered a, b, ...
  std::set<std::size_t> breaks = {};        ///< The rows that people see a little space above.
  std::string label = {};                   ///< For LaTeX to refer to it by: letters, digits and any of :._-/
  std::string latex_title = {};  ///< The one text that is not plain: LaTeX gets it as it is, in place of the title.
  bool has_formulas = false;     ///< In the title, the headings and the notes.
  std::set<std::string> verbatim = {};  ///< Users' words, such as names, which are never part of a formula.

  /// The number of the footnote with this text, which is added if it is new.
  std::size_t footnote(const std::string& text);
};

enum class Format { kText, kMarkdown, kCsv, kJson, kLatex, kHtml };

/// Those of `allowed`; empty allows all.
std::vector<std::string> format_names(const std::vector<Format>& allowed = {});

/// Throws InputError, listing the names, unless it is one of them.
Format parse_format(std::string_view name, const std::vector<Format>& allowed = {});

/// True for CSV and JSON.
bool is_for_programs(Format format);

/// The sheet, ending in a newline.
///
/// CSV has no title, and a last column `notes` if there are any: a row's footnotes, and in the first row the table's
/// notes too. JSON is {"title", "columns", "rows", "notes"}, each row an object with its footnotes under "notes";
/// infinities are the strings "Infinity" and "-Infinity". LaTeX needs booktabs. HTML is a fragment.
std::string render(const Sheet& sheet, Format format);

/// Several sheets as one document. JSON is {"tables": [...]}. CSV is one table with the columns of them all, after a
/// first column `table` that holds the title.
std::string render(std::span<const Sheet> sheets, Format format);

}  // namespace beliefbench
