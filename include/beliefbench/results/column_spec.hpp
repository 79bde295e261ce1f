#pragma once

#include <array>
#include <span>
#include <string_view>

#include "beliefbench/model/quantity.hpp"
#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// A reason to doubt a row's figure, which tables mark.
struct Doubt {
  bool (*applies)(const ResultRow& row);
  std::string_view note;
};

/// What a column says of itself in columns.hpp. Every part but the name is optional.
struct ColumnSpec {
  enum Compared { kNever, kOnRequest, kByDefault };

  std::string_view name = {};
  /// NaN if it was not measured. Null unless the column is declared and holds numbers.
  double (*number)(const ResultRow& row) = nullptr;

  /// These four are those of Quantity.
  std::string_view label = {};
  std::string_view unit = {};
  Better better = Better::kNeither;
  Noise noise = Noise::kNone;

  /// Whether `compare` and `history` use it without being told to, only if --metric names it, or not at all.
  Compared compared = kNever;
  /// Whether the default table and the report's figures against n and k add it, wherever a row has it.
  bool featured = false;
  /// The column that says how far the true value may be from it.
  const ColumnSpec* bound = nullptr;
  std::array<const Doubt*, 3> doubts = {};

  std::string_view brief = {};    ///< A heading for a terminal, if the label is too long.
  std::string_view axis = {};     ///< The title of an axis, if the label and the unit are not enough.
  std::string_view meaning = {};  ///< For a note under a table, if the label does not say.
  int digits = 3;                 ///< The significant digits that people see.
  bool is_log2 = false;           ///< It holds a logarithm, and tables show the number itself.

  Quantity quantity() const { return {std::string(label.empty() ? name : label), std::string(unit), better, noise}; }
};

/// `column::parameters` and so on.
namespace column {
#define BELIEFBENCH_DECLARE(Type, name, ...) extern const ColumnSpec name;
BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_DECLARE)
#undef BELIEFBENCH_DECLARE
/// Tables offer these, and files do not hold them.
extern const ColumnSpec seconds;
extern const ColumnSpec parameters_over_bound;
extern const ColumnSpec size_over_bound;
extern const ColumnSpec bits_over_bound;
}  // namespace column

/// Those of /results, in order.
std::span<const ColumnSpec* const> column_specs();
/// One of those, or `seconds`; null if none has the name.
const ColumnSpec* find_column(std::string_view name);

}  // namespace beliefbench
