#pragma once

#include <cstdint>
#include <string>
#include <string_view>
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
/// A value for each key.
using Setting = std::vector<KeyValue>;

/// Contents are numbered from 1 within each target and size, since their hashes change with the size. -1 is none.
struct ContentVersions {
  std::int64_t target;
  std::int64_t test;
  std::int64_t validation;
};

/// `construction_order` is the place of the row's construction among all.
Setting setting_of(const ResultRow& row, const RunRow& run, const ContentVersions& versions,
                   std::size_t construction_order);

Keys all_keys();
/// For a key after kConstruction, by its column.
Key key_named(std::string_view column);
Keys keys_except(Keys keys, const Keys& unwanted);
SheetColumn key_column(Key key);

/// Such as "target dirichlet, tolerance 1e-6, 2 threads". What was left at its default goes unsaid.
std::string describe(const Setting& setting, const Keys& keys);

/// "gray" for gray, and "rbm:" for a fitted architecture such as rbm:32.
std::string family_of(const std::string& construction);

}  // namespace beliefbench::reporting
