#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/samples/samples.hpp"
#include "samples/cells.hpp"

/// The first step of reading samples: from text, or columns in memory, to cells.
namespace beliefbench::samples {

/// How many rows a table's layout is worked out from.
inline constexpr std::size_t kHeadRows = 400;

struct Row {
  std::size_t line = 0;
  std::vector<std::string> cells;
  std::size_t marker_bytes = 0;

  /// Past the end of the row, cells are empty.
  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : std::string_view(); }
};

/// What one column holds in some rows. Missing cells count for nothing.
struct Profile {
  Profile(std::span<const Row> rows, std::size_t column);

  std::size_t of(CellKind kind) const { return kinds.at(static_cast<std::size_t>(kind)); }
  bool is_numeric() const { return filled > 0 && 2 * (of(CellKind::kWord) + of(CellKind::kBitWord)) <= filled; }
  bool is_distinct() const { return values.size() == filled; }

  std::map<std::string, std::size_t> values;  ///< Folded, with how often each comes.
  std::array<std::size_t, 6> kinds{};
  std::size_t filled = 0;
};

using RowVisitor = std::function<void(std::size_t line, std::span<const std::string_view> cells)>;

struct CellTable {
  std::string source;
  /// What a row's number counts. Only in a line of text can a number's decimal mark be in doubt.
  enum Origin { kLines, kRows } origin = kLines;
  /// One for each column, and empty where it has none.
  std::vector<std::string> names = {};
  bool has_header = false;
  std::vector<Row> head = {};  ///< At least one.
  std::vector<std::string> warnings = {};
  /// Visits every row, from the first. It may add to the warnings that it is given.
  std::function<void(const RowVisitor&, std::vector<std::string>&)> visit_rows = {};

  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const;
};

/// `header` is "auto", "yes" or "no".
CellTable open_cells(const SampleSource& source, const std::string& header);
CellTable open_delimited(const std::string& path, const std::string& header);

}  // namespace beliefbench::samples
