#pragma once

#include <string>
#include <vector>

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/results/results.hpp"

namespace beliefbench::reporting {

/// All that makes two rows unlike, in the order that tables sort by. Seeds and repetitions are not among them. Every
/// other setting that identifies a case is a key too, after these.
enum Key : std::size_t {
  kMachine,
  kTarget,
  kTargetVersion,  ///< Tells apart different contents that went by one name.
  kTest,
  kValidation,
  kAskedMethod,
  kResolution,
  kTolerance,
  kInputs,
  kOutputs,
  kAskedSharpness,
  kBudget,
  kThreads,
  kConstruction,
  kPrecision,
};
using Keys = std::vector<Key>;

struct KeyValue {
  SheetCell cell = SheetCell::missing();
  double order = 0;  ///< Ties go by the cell's exact text.

  bool operator==(const KeyValue& other) const { return cell.exact == other.cell.exact; }
  bool operator<(const KeyValue& other) const {
    return order != other.order ? order < other.order : cell.exact < other.cell.exact;
  }
};
/// One for each key.
using KeyValues = std::vector<KeyValue>;

/// The values of the row's own settings and machine. The versions of contents, and the order of constructions, depend
/// on the other rows, and are left to the caller.
KeyValues key_values(const ResultRow& row, const RunRow& run);
KeyValue key_value(const Cell& value);

Keys without(Keys keys, const Keys& unwanted);
Keys all_keys_but(const Keys& unwanted);
SheetColumn key_column(Key key);

/// Such as "target dirichlet, tolerance 1e-6, 2 threads". What was left at its default goes unsaid.
std::string describe(const KeyValues& values, const Keys& keys);

/// "gray" for gray, and "rbm:" for a fitted architecture such as rbm:32.
std::string family_of(const std::string& construction);

}  // namespace beliefbench::reporting
