#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <iomanip>
#include <sstream>
#include <tuple>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "samples/cell_table.hpp"
#include "samples/header.hpp"
#include "samples/records.hpp"

namespace beliefbench::samples {
namespace {

/// The start of a file, as one delimiter splits it.
struct Preview {
  char delimiter = ',';
  std::vector<Row> rows = {};
  std::vector<Row> marked = {};  ///< Those that start like a comment.
  std::size_t width = 0;
  std::exception_ptr failure = nullptr;
  /// Whether it splits off bits; the rows that agree on a width; the bits in them. One that met a limit may be right.
  std::tuple<bool, std::size_t, std::size_t, bool, bool> merit = {};
};

std::size_t bits_in(const Row& row) {
  std::size_t bits = 0;
  for (const std::string& cell : row.cells) {
    const CellKind kind = classify(cell);
    if (kind == CellKind::kMissing || kind == CellKind::kNumber || kind == CellKind::kWord) continue;
    bits += std::max<std::size_t>(1, std::ranges::count(cell, '0') + std::ranges::count(cell, '1'));
  }
  return bits;
}

Preview preview_with(const std::string& path, char delimiter) {
  constexpr std::size_t kMostBytes = 8 << 20;
  Preview preview{delimiter};
  try {
    RecordReader reader(path, delimiter);
    for (std::size_t bytes = 0; preview.rows.size() < kHeadRows && bytes < kMostBytes && reader.next();) {
      (reader.marker_bytes > 0 ? preview.marked : preview.rows)
          .push_back({reader.line, {reader.cells.begin(), reader.cells.end()}, reader.marker_bytes});
      for (const std::string_view cell : reader.cells) bytes += cell.size() + sizeof(std::string);
    }
  } catch (const InputError&) {
    preview.failure = std::current_exception();
  }
  // Rows with bits in them outweigh the lines of a title. On a tie the later width wins, as titles come first.
  struct Support {
    std::size_t votes, rows, bits;
  };
  std::map<std::size_t, Support> widths;
  for (const Row& row : preview.rows) {
    const std::size_t bits = bits_in(row);
    Support& support = widths[row.cells.size()];
    support = {support.votes + (bits > 0 ? 10 : 1), support.rows + 1, support.bits + bits};
    if (support.votes >= widths[preview.width].votes) preview.width = row.cells.size();
  }
  const Support& usual = widths[preview.width];
  const bool splits_bits = preview.width > 1 && usual.bits > 0;
  preview.merit = {splits_bits, splits_bits ? usual.rows : 0, usual.bits, preview.failure != nullptr,
                   preview.width > 1};
  return preview;
}

Preview best_preview(const std::string& path) {
  // The comma comes last, since beside another delimiter it is a decimal mark.
  Preview best = preview_with(path, '\t');
  for (const char delimiter : {';', '|', kBlanks, ','}) {
    Preview preview = preview_with(path, delimiter);
    const bool splits_only_words = delimiter == ',' && best.delimiter == kBlanks && std::get<2>(best.merit) == 0;
    if (preview.merit > best.merit || (splits_only_words && preview.merit == best.merit)) best = std::move(preview);
  }
  if (best.failure) std::rethrow_exception(best.failure);
  if (best.rows.empty()) refuse_file(path, "has no samples: it is empty, or all comments");
  return best;
}

/// The names that comments give: one on each @attribute line of ARFF, or all in the last line, from numpy.savetxt.
std::vector<std::string> names_in_comments(const Preview& preview, std::size_t before_line, bool may_be_row) {
  std::vector<std::string> attributes;
  std::vector<std::string> last;
  for (const Row& comment : preview.marked) {
    if (comment.line > before_line) break;
    last = comment.cells;
    last[0] = trim_cell(std::string_view(last[0]).substr(std::min(comment.marker_bytes, last[0].size())));
    if (last[0].empty() && preview.delimiter == kBlanks) last.erase(last.begin());
    std::istringstream words(joined(last, " "));
    std::string word;
    if (!(words >> word) || fold_case(word) != "attribute") continue;
    words >> std::ws >> std::quoted(word, comment.cells[0].find('"') != std::string::npos ? '"' : '\'');
    attributes.push_back(word.substr(0, word.find('{')));
  }
  if (attributes.size() == preview.width) return attributes;
  // Prose can split into as many cells, but not one word to each comma.
  const auto is_name = [&](const std::string& cell) {
    return preview.delimiter != kBlanks && cell.find(' ') == std::string::npos && classify(cell) != CellKind::kNumeral;
  };
  const bool has_names = std::ranges::any_of(last, is_count_name) || std::ranges::all_of(last, is_name);
  return may_be_row && has_names && last.size() == preview.width && last.size() > 1 ? last : std::vector<std::string>();
}

}  // namespace

CellTable open_delimited(const std::string& path, const std::string& header) {
  const Preview preview = best_preview(path);
  // In a first column of labels, #1 is one more label, unless it is a known one that was commented out.
  const auto is_comment = [first = Profile(preview.rows, 0), width = preview.width](const auto& row) {
    if (row.marker_bytes == 0) return false;
    const std::string_view cell = row.cells[0];
    return width < 2 || row.cells.size() != width || first.is_numeric() || !cell.starts_with('#') ||
           cell.find_first_of("0123456789") != 1 || first.values.contains(fold_case(cell.substr(1)));
  };
  CellTable table{path};
  table.head = preview.rows;
  std::ranges::remove_copy_if(preview.marked, std::back_inserter(table.head), is_comment);
  if (table.head.size() > preview.rows.size())
    table.warnings.emplace_back("lines that start with a label such as #1 are read as rows, not as comments");
  std::ranges::sort(table.head, {}, &Row::line);

  const bool is_arff =
      std::ranges::any_of(preview.marked, [](const Row& row) { return fold_case(row.cells[0]) == "@data"; });
  const std::vector<std::string> written =
      take_header(table, preview.width, preview.delimiter, is_arff && header == "auto" ? "no" : header);
  const std::size_t first_line = table.head.front().line;
  if (written.empty()) table.names = names_in_comments(preview, first_line, header == "auto");
  table.has_header = !table.names.empty();
  table.names.resize(preview.width);
  // Files that were joined repeat their header. One that is all bits, such as 0,1, could be a sample, and is one.
  const auto is_name = [](const std::string& cell) { return classify(cell) >= CellKind::kNumber; };
  const auto is_repeat = [=, repeats = std::ranges::any_of(written, is_name)](const auto& row) {
    return repeats && row.line > first_line && std::ranges::equal(row.cells, written);
  };
  std::erase_if(table.head, is_repeat);

  table.visit_rows = [=, delimiter = preview.delimiter](const RowVisitor& visit, std::vector<std::string>& warnings) {
    std::size_t comments = 0;
    for (RecordReader reader(path, delimiter); reader.next();) {
      if (reader.line < first_line || is_repeat(reader)) continue;
      if (is_comment(reader)) {
        ++comments;
      } else {
        visit(reader.line, reader.cells);
      }
    }
    if (comments > 0) warnings.push_back(fmt::format("skipped {} comment line(s) among the rows", comments));
  };
  return table;
}

}  // namespace beliefbench::samples
