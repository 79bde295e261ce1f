#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/input_file.hpp"

namespace beliefbench::samples {

inline constexpr std::size_t kMaxColumns = 10'000;

/// As a delimiter, any run of spaces and tabs.
inline constexpr char kBlanks = ' ';

/// The rows of a delimited text file, without quotes and padding, in constant memory. Empty rows are passed over.
class RecordReader {
 public:
  RecordReader(const std::filesystem::path& path, char delimiter) : file_(path), delimiter_(delimiter) {}

  /// False at the end of the file.
  bool next();

  std::vector<std::string_view> cells;  ///< Valid until the next call.
  std::size_t line = 0;                 ///< Where the row starts; a cell in quotes may go on over several lines.
  std::size_t marker_bytes = 0;         ///< Of a comment's marker at the start of the first cell.

 private:
  std::optional<std::string_view> next_line();
  /// Moves a cell that starts with a quote, and the text up to the next delimiter, from `rest` to `unquoted_`.
  void unquote(std::string_view& rest);
  std::string_view take_cell(std::string_view& rest) const;
  void add_cell(std::string_view cell);

  TextFile file_;
  char delimiter_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t lines_read_ = 0;
  bool after_carriage_return_ = false;
  std::vector<std::string> unquoted_;
};

}  // namespace beliefbench::samples
