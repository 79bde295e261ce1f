#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/samples/sample_options.hpp"

namespace beliefbench::samples {

/// One column as the user counts them: a cell of each row, or one digit of a bit string.
struct Variable {
  std::string name;  ///< Empty if the file gives none.
  std::size_t cell = 0;
  std::size_t string_length = 0;  ///< 0 unless the cell is a bit string.
  std::size_t digit = 0;
  /// False for the counts and for a named index, which are numbered but never chosen.
  bool holds_bits = true;
};

struct Layout {
  std::filesystem::path path;
  char delimiter = ',';
  std::size_t first_data_line = 0;
  std::size_t width = 0;            ///< Cells in a row. Any more must be empty.
  std::vector<std::string> header;  ///< As in the file; empty if there is none.
  std::vector<Variable> variables;
  std::vector<std::size_t> blank_cells;  ///< Columns with no name and no values.
  std::optional<std::size_t> count_cell;
  /// A variable that makes the file look like a table of counts, if nothing says that it is one or is not.
  std::optional<std::size_t> likely_counts;
  bool likely_counts_could_be_bits = false;
  /// A mark that the counts show to be their decimal mark, so that 1.250 is not a thousand and more.
  std::optional<char> decimal_mark;
  std::vector<std::string> warnings;

  /// What `counts` calls a variable: its name, or else its number.
  std::string count_name(std::size_t variable) const;
  /// "column 3 ('age')", for a message.
  std::string describe(std::size_t variable) const;
};

/// Reads only the start of the file. Held-out samples may lack the target's column of counts.
Layout detect_layout(const std::filesystem::path& path, const SampleOptions& options, bool is_held_out = false);

}  // namespace beliefbench::samples
