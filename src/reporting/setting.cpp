#include "reporting/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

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
                                   {"validation_set", "validation set"},
                                   {"asked_method"},
                                   {"resolution"},
                                   {"tolerance"},
                                   {"k"},
                                   {"n"},
                                   {"asked_sharpness"},
                                   {"budget"},
                                   {"threads"},
                                   {"construction"}};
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

KeyValue text_key(const std::string& text, double order = 0) {
  return {text.empty() ? SheetCell::missing() : SheetCell::text(text), order};
}

// A case without a budget comes after those with one, as the largest.
KeyValue integer_key(std::int64_t value) {
  return value < 0 ? KeyValue{SheetCell::missing(), HUGE_VAL} : KeyValue{SheetCell::integer(value), 1.0 * value};
}

// Shown unrounded, so that two settings never look the same, and from loose to tight.
KeyValue accuracy_key(double value) {
  if (std::isnan(value)) return {SheetCell::missing(), HUGE_VAL};
  const SheetCell cell = SheetCell::real(value);
  std::string shown = cell.exact;
  if (const std::size_t zero = shown.find("e-0"); zero != std::string::npos) shown.erase(zero + 2, 1);
  return {cell.shown_as(shown), -value};
}

KeyValue machine_key(const RunRow& run) {
  constexpr std::size_t kShortHash = 6;
  if (run.machine_id.empty()) return text_key(run.cpu);
  return {SheetCell::text(run.machine_id).shown_as(run.machine_id.substr(0, kShortHash))};
}

KeyValue setting_key(const Cell& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return integer_key(*integer);
  if (const auto* real = std::get_if<double>(&value)) return accuracy_key(*real);
  const auto& text = std::get<std::string>(value);
  // The number, alone or after a colon, orders sharpnesses and precisions.
  const double number = std::strtod(text.c_str() + (text.find(':') + 1), nullptr);
  return text_key(text, std::isfinite(number) ? number : 0);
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

Setting setting_of(const ResultRow& row, const RunRow& run, const ContentVersions& versions,
                   std::size_t construction_order) {
  Setting setting;
  setting.reserve(key_columns().size());
  for (const KeyColumn& column : key_columns())
    setting.push_back(column.spec != nullptr ? setting_key(column.spec->value_in(row)) : KeyValue());
  setting[kMachine] = machine_key(run);
  setting[kTarget].order = 0;
  setting[kTargetVersion] = integer_key(versions.target);
  setting[kTest] = integer_key(versions.test);
  setting[kValidation] = integer_key(versions.validation);
  setting[kConstruction] = text_key(row.construction, static_cast<double>(construction_order));
  return setting;
}

Keys all_keys() {
  Keys keys;
  for (std::size_t key = 0; key < key_columns().size(); ++key) keys.push_back(static_cast<Key>(key));
  return keys;
}

Key key_named(std::string_view column) {
  return static_cast<Key>(std::ranges::find(key_columns(), column, &KeyColumn::name) - key_columns().begin());
}

Keys keys_except(Keys keys, const Keys& unwanted) {
  std::erase_if(keys, [&](Key key) { return std::find(unwanted.begin(), unwanted.end(), key) != unwanted.end(); });
  return keys;
}

SheetColumn key_column(Key key) {
  return {key_columns()[key].name, key_columns()[key].heading};
}

std::string describe(const Setting& setting, const Keys& keys) {
  std::string words;
  for (const Key key : keys) {
    const std::string phrase = key_phrase(key, setting[key].cell);
    if (!phrase.empty()) words += (words.empty() ? "" : ", ") + phrase;
  }
  return words;
}

std::string family_of(const std::string& construction) {
  const std::size_t colon = construction.find(':');
  return colon == std::string::npos ? construction : construction.substr(0, colon + 1);
}

}  // namespace beliefbench::reporting
