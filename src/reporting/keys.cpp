#include "reporting/keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "reporting/cells.hpp"
#include "reporting/lists.hpp"
#include "study/setting_specs.hpp"

namespace beliefbench::reporting {
namespace {

struct KeyColumn {
  std::string name;
  std::string heading = {};
  const SettingSpec* spec = nullptr;
};

const std::vector<KeyColumn>& key_columns() {
  static const std::vector<KeyColumn> all = [] {
    std::vector<KeyColumn> columns{{"machine_id", "machine"},
                                   {"target"},
                                   {"target_version", "target version"},
                                   {"test_set", "test set"},
                                   {"validation_set", "validation set"}};
    for (const ColumnSpec* spec :
         {&column::asked_method, &column::resolution, &column::tolerance, &column::k, &column::n,
          &column::asked_sharpness, &column::budget, &column::threads, &column::construction, &column::precision})
      columns.push_back({std::string(spec->name)});
    for (const SettingSpec* spec : identifying_settings()) {
      if (spec->role == SettingSpec::kDraw) continue;
      auto column = std::ranges::find(columns, spec->column, &KeyColumn::name);
      if (column == columns.end()) column = columns.emplace(column);
      *column = {spec->column, spec->name, spec};
    }
    return columns;
  }();
  return all;
}

std::string key_phrase(Key key, const SheetCell& value) {
  if (value.kind == SheetCell::Kind::kEmpty) return "";
  const SettingSpec* spec = key_columns()[key].spec;
  const bool may_go_unsaid = spec != nullptr && spec->usual && key != kTarget && key != kTolerance && key != kThreads;
  if ((may_go_unsaid && value.exact == cell_text(*spec->usual)) || (key == kTargetVersion && value.exact == "1"))
    return "";
  if (key == kThreads) return value.shown + (value.exact == "1" ? " thread" : " threads");
  if (key == kConstruction) return value.shown;
  return fmt::format("{}{}{}", key_column(key).heading, key == kInputs || key == kOutputs ? " = " : " ", value.shown);
}

}  // namespace

KeyValue key_value(const Cell& value) {
  SheetCell cell = stored_cell(value);
  // A case without a budget comes after those with one, as the largest.
  if (cell.exact.empty()) return {SheetCell::missing(), HUGE_VAL};
  // The number, alone or after a colon, orders sharpnesses and precisions too.
  char* rest = nullptr;
  double number = std::strtod(cell.exact.c_str() + (cell.exact.find(':') + 1), &rest);
  // A second one, as in float:8:23, orders those that share the first.
  if (*rest == ':') number += 1 - 1 / (1 + std::abs(std::strtod(rest + 1, nullptr)));
  if (!std::holds_alternative<double>(value)) return {cell, std::isfinite(number) ? number : 0};
  // Unrounded, so that two values never look the same, and from loose to tight.
  cell.shown = cell.exact;
  if (const std::size_t zero = cell.shown.find("e-0"); zero != std::string::npos) cell.shown.erase(zero + 2, 1);
  return {cell, -number};
}

KeyValues key_values(const ResultRow& row, const RunRow& run) {
  constexpr std::size_t kShortHash = 6;
  KeyValues values = mapped(key_columns(), [&](const KeyColumn& column) {
    return column.spec != nullptr ? key_value(column.spec->value_in(row)) : KeyValue();
  });
  values[kMachine] = key_value(run.machine_id.empty() ? run.cpu : run.machine_id);
  if (!run.machine_id.empty()) values[kMachine].cell.shown = run.machine_id.substr(0, kShortHash);
  values[kMachine].order = values[kTarget].order = 0;
  return values;
}

Keys without(Keys keys, const Keys& unwanted) {
  return those_that(std::move(keys), [&](Key key) { return std::ranges::count(unwanted, key) == 0; });
}

Keys all_keys_but(const Keys& unwanted) {
  Keys keys(key_columns().size());
  for (std::size_t key = 0; key < keys.size(); ++key) keys[key] = static_cast<Key>(key);
  return without(keys, unwanted);
}

SheetColumn key_column(Key key) {
  return {key_columns()[key].name, key_columns()[key].heading};
}

std::string describe(const KeyValues& values, const Keys& keys) {
  return joined(distinct(mapped(keys, [&](Key key) { return key_phrase(key, values[key].cell); })));
}

std::string family_of(const std::string& construction) {
  const std::size_t colon = construction.find(':');
  return colon == std::string::npos ? construction : construction.substr(0, colon + 1);
}

}  // namespace beliefbench::reporting
