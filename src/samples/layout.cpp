#include "samples/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <set>
#include <span>
#include <sstream>

#include "beliefbench/text/parse.hpp"
#include "samples/count_cell.hpp"
#include "samples/count_column.hpp"
#include "samples/header_search.hpp"
#include "samples/record_reader.hpp"
#include "system/input_file.hpp"

namespace beliefbench::samples {
namespace {

using Rows = std::span<const PreviewRow>;

bool is_blank_column(Rows rows, std::size_t column) {
  return std::all_of(rows.begin(), rows.end(), [&](const PreviewRow& row) { return row.cell(column).empty(); });
}

std::size_t distinct_values(Rows rows, std::size_t column) {
  std::set<std::string> values;
  for (const PreviewRow& row : rows) {
    if (row.kind(column) != CellKind::kMissing) values.insert(fold_case(row.cell(column)));
  }
  return values.size();
}

bool has_other_numbers(Rows rows, std::size_t column) {
  return std::any_of(rows.begin(), rows.end(), [&](const PreviewRow& row) {
    return row.kind(column) == CellKind::kNumber || read_number(row.cell(column)) == 2;
  });
}

// 0, 1, 2, 3 or 1, 2, 3, 4 at least: anything shorter could be bits with one bad cell.
bool numbers_the_rows(Rows rows, std::size_t column) {
  std::size_t expected = rows.front().cell(column) == "1" ? 1 : 0;
  return rows.size() >= 4 && std::all_of(rows.begin(), rows.end(), [&](const PreviewRow& row) {
           return row.cell(column) == std::to_string(expected++);
         });
}

// The length of the bit strings that fill most of a column, or 0.
std::size_t bit_string_length(Rows rows, std::size_t column) {
  const auto is_string = [&](const PreviewRow& row) { return row.kind(column) == CellKind::kBitString; };
  const auto is_missing = [&](const PreviewRow& row) { return row.kind(column) == CellKind::kMissing; };
  const std::size_t strings = std::count_if(rows.begin(), rows.end(), is_string);
  if (strings == 0 || 2 * strings + std::count_if(rows.begin(), rows.end(), is_missing) < rows.size()) return 0;
  return std::find_if(rows.begin(), rows.end(), is_string)->cell(column).size();
}

bool is_index_column(Rows rows, std::size_t column, bool has_header, const std::string& name) {
  if (is_count_name(name)) return false;
  if (numbers_the_rows(rows, column)) return true;
  const auto is_pattern = [&](const PreviewRow& row) { return row.kind(column) == CellKind::kBitString; };
  if (name.empty() && std::all_of(rows.begin(), rows.end(), is_pattern)) return false;
  const std::set<std::string> index_names{"", "id", "index", "row", "#"};
  if (!has_header || !index_names.contains(fold_case(name))) return false;
  const std::size_t distinct = distinct_values(rows, column);
  return distinct > 2 || has_other_numbers(rows, column) || (name.empty() && distinct == rows.size());
}

// numpy.savetxt writes its header as a comment. Prose can split into as many cells, but not one word to each comma.
const PreviewRow* commented_header(const Preview& preview, std::size_t first_data_line) {
  const PreviewRow* last = nullptr;
  for (const PreviewRow& comment : preview.comments) last = comment.line < first_data_line ? &comment : last;
  if (last == nullptr || last->cells.size() != preview.width || preview.width < 2) return nullptr;
  if (std::any_of(last->cells.begin(), last->cells.end(), is_count_name)) return last;
  const auto is_name = [](const std::string& cell) {
    return cell.find(' ') == std::string::npos && classify(cell) != CellKind::kNumeral;
  };
  return preview.delimiter != kBlanks && std::all_of(last->cells.begin(), last->cells.end(), is_name) ? last : nullptr;
}

// Weka's ARFF names each column on a line of its own, which the reader takes for a comment.
std::vector<std::string> attribute_names(const Preview& preview) {
  std::vector<std::string> names;
  for (const PreviewRow& comment : preview.comments) {
    std::istringstream words(joined(comment.cells, " "));
    std::string word;
    if (!(words >> word) || fold_case(word) != "attribute") continue;
    const char quote = (words >> std::ws).peek() == '"' ? '"' : '\'';
    words >> std::quoted(word, quote);
    names.push_back(word.substr(0, word.find('{')));
  }
  if (names.size() != preview.width) names.clear();
  return names;
}

std::vector<std::string> column_names(const Layout& layout, Rows rows) {
  std::vector<std::string> names;
  // R writes no cell above its row names.
  if (layout.header.size() + 1 == layout.width && !is_blank_column(rows, layout.width - 1)) names.emplace_back();
  for (const std::string& cell : layout.header) {
    // What pandas and readr call an index that they read without knowing it.
    names.push_back(cell.starts_with("Unnamed: ") || cell == "...1" ? "" : cell);
  }
  names.resize(layout.width);
  return names;
}

void add_variables(Layout& layout, Rows rows, const std::string& counts) {
  const std::vector<std::string> names = column_names(layout, rows);
  for (std::size_t cell = 0; cell < layout.width; ++cell) {
    const std::string& name = names[cell];
    if (name.empty() && is_blank_column(rows, cell)) {
      layout.blank_cells.push_back(cell);
      if (layout.header.empty())
        layout.warnings.push_back(fmt::format("cell {} of each row is empty, and is not a column", cell + 1));
    } else if (layout.variables.empty() && cell + 1 < layout.width &&
               (name.empty() || fold_case(name) != fold_case(counts)) &&
               is_index_column(rows, cell, !layout.header.empty(), name)) {
      layout.warnings.push_back(name.empty()
                                    ? "the first column is a row index, and is neither read nor numbered"
                                    : fmt::format("the column {} is a row index, and is not read", shown(name)));
      if (!name.empty()) layout.variables.push_back({.name = name, .cell = cell, .holds_bits = false});
    } else {
      layout.variables.push_back({.name = name, .cell = cell});
    }
  }
}

// Beside columns of other kinds, 10 and 11 may well be counts; only a leading zero shows that they are not.
void split_bit_strings(Layout& layout, Rows rows) {
  const bool all_strings = std::all_of(layout.variables.begin(), layout.variables.end(), [&](const Variable& variable) {
    return !variable.holds_bits || bit_string_length(rows, variable.cell) > 0;
  });
  std::vector<Variable> split;
  for (const Variable& variable : layout.variables) {
    const std::size_t length = variable.holds_bits ? bit_string_length(rows, variable.cell) : 0;
    const auto has_leading_zero = [&](const PreviewRow& row) {
      return row.cell(variable.cell).size() == length && row.cell(variable.cell).starts_with('0');
    };
    if (length == 0 || (!all_strings && std::none_of(rows.begin(), rows.end(), has_leading_zero))) {
      split.push_back(variable);
      continue;
    }
    if (split.size() + length > kMaxColumns) {
      refuse_line(layout.path, rows.front().line,
                  fmt::format("the row has more bits than the limit of {} columns", kMaxColumns));
    }
    for (std::size_t digit = 0; digit < length; ++digit) split.push_back({variable.name, variable.cell, length, digit});
  }
  layout.variables = std::move(split);
}

}  // namespace

std::string Layout::count_name(std::size_t variable) const {
  const auto is_column = [](const Variable& each) { return each.digit == 0; };
  const std::string& name = variables[variable].name;
  return name.empty() ? std::to_string(std::count_if(variables.begin(), variables.begin() + variable + 1, is_column))
                      : name;
}

std::string Layout::describe(std::size_t variable) const {
  const std::string& name = variables[variable].name;
  return fmt::format("column {}{}", variable + 1, name.empty() ? "" : " (" + shown(name) + ")");
}

Layout detect_layout(const std::filesystem::path& path, const SampleOptions& options, bool is_held_out) {
  const std::string& header = options.header;
  const Preview preview = preview_file(path);
  const TableStart start = find_table_start(path, preview, header);
  Layout layout;
  layout.path = path;
  layout.delimiter = preview.delimiter;
  layout.width = preview.width;
  layout.first_data_line = preview.rows[start.data].line;
  const PreviewRow* names = start.header ? &preview.rows[*start.header] : nullptr;
  if (names == nullptr && header == "auto") names = commented_header(preview, layout.first_data_line);
  layout.header = names != nullptr ? names->cells : attribute_names(preview);
  if (const std::size_t titles = start.data - (start.header ? 1 : 0); titles > 0) {
    layout.warnings.push_back(
        fmt::format("skipped {} line(s) of text above line {} as a title", titles, layout.first_data_line));
  }

  std::vector<PreviewRow> rows(preview.rows.begin() + start.data, preview.rows.end());
  // Files that were joined repeat their header.
  std::erase_if(rows,
                [&](const PreviewRow& row) { return row.line > layout.first_data_line && row.cells == layout.header; });
  add_variables(layout, rows, options.counts);
  choose_count_column(layout, rows, options.counts, is_held_out);
  split_bit_strings(layout, rows);
  if (layout.count_cell) {
    std::vector<std::string_view> counts;
    counts.reserve(rows.size());
    for (const PreviewRow& row : rows) counts.push_back(row.cell(*layout.count_cell));
    layout.decimal_mark = find_decimal_mark(counts);
  } else if (options.counts != "none") {
    find_likely_counts(layout, rows);
  }
  return layout;
}

}  // namespace beliefbench::samples
