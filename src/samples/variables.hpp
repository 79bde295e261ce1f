#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "samples/cell_table.hpp"

/// The second step of reading samples: which cells hold the bits, and which the counts.
namespace beliefbench::samples {

/// One column as the user counts them: a cell of each row, or one digit of a bit string.
struct Variable {
  BitColumn column;
  std::size_t cell = 0;
  /// False for the counts and for a named index, which are numbered but never chosen.
  bool holds_bits = true;
  std::size_t string_bytes = 0;  ///< 0 unless the cell is a bit string.
  std::size_t string_bits = 0;   ///< Its other bytes are spaces between registers.
  std::size_t offset = 0;
  bool looks_like_bits = true;
  bool may_be_counts = false;
  std::optional<std::array<std::string, 2>> coding = {};  ///< If other data has settled how 0 and 1 are written.
  std::string label = {};                                 ///< Such as "column 3 ('age')".
  std::string as_counts = {};                             ///< What the option `counts` calls it.

  std::string_view in(std::string_view text) const {
    return string_bytes > 0 && text.size() == string_bytes ? text.substr(offset, 1) : text;
  }
};

inline bool is_position(const std::string& item) {
  return !item.empty() && item.find_first_not_of("0123456789.") == std::string::npos;
}

/// What the head of a table shows of its columns.
struct Layout {
  Layout(const CellTable& table, const std::string& counts_option, bool may_lack_counts);

  /// Those of a list of names, numbers from 1 and ranges.
  std::vector<std::size_t> listed(const std::string& list, const char* option) const;
  std::vector<std::size_t> named(const std::string& name) const;

  std::string source;
  std::vector<Variable> variables;
  std::vector<std::size_t> blank_cells;  ///< Of columns with no name and no values.
  std::optional<Variable> counts;
  /// One that makes the table look like a table of counts, if nothing says that it is one or is not.
  std::optional<Variable> likely_counts;
  std::vector<std::string> warnings;

 private:
  void index_variables();

  std::map<std::string, std::vector<std::size_t>> by_folded_name_;
};

}  // namespace beliefbench::samples
