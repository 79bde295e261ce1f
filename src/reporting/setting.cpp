#include "reporting/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace beliefbench::reporting {
namespace {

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

KeyValue sharpness_key(const std::string& asked) {
  const double number = std::strtod(asked.c_str(), nullptr);
  return text_key(asked, std::isfinite(number) ? number : 0);
}

std::string key_phrase(Key key, const SheetCell& value) {
  if (value.kind == SheetCell::Kind::kEmpty) return "";
  if ((key == kAskedMethod || key == kAskedSharpness) && value.exact == "auto") return "";
  if ((key == kTargetVersion && value.exact == "1") || (key == kResolution && value.exact == "1e-12")) return "";
  if (key == kThreads) return value.shown + (value.exact == "1" ? " thread" : " threads");
  if (key == kConstruction) return value.shown;
  return fmt::format("{}{}{}", key_column(key).heading, key == kInputs || key == kOutputs ? " = " : " ", value.shown);
}

}  // namespace

Setting setting_of(const ResultRow& row, const RunRow& run, const ContentVersions& versions,
                   std::size_t construction_order) {
  Setting setting;
  setting[kMachine] = machine_key(run);
  setting[kTarget] = text_key(row.target);
  setting[kTargetVersion] = integer_key(versions.target);
  setting[kTest] = integer_key(versions.test);
  setting[kValidation] = integer_key(versions.validation);
  setting[kAskedMethod] = text_key(row.asked_method);
  setting[kResolution] = accuracy_key(row.resolution);
  setting[kTolerance] = accuracy_key(row.tolerance);
  setting[kInputs] = integer_key(row.k);
  setting[kOutputs] = integer_key(row.n);
  setting[kAskedSharpness] = sharpness_key(row.asked_sharpness);
  setting[kBudget] = integer_key(row.budget);
  setting[kThreads] = integer_key(row.threads);
  setting[kConstruction] = text_key(row.construction, static_cast<double>(construction_order));
  return setting;
}

Keys all_keys() {
  Keys keys;
  for (std::size_t key = 0; key < kKeyCount; ++key) keys.push_back(static_cast<Key>(key));
  return keys;
}

Keys keys_except(Keys keys, const Keys& unwanted) {
  std::erase_if(keys, [&](Key key) { return std::find(unwanted.begin(), unwanted.end(), key) != unwanted.end(); });
  return keys;
}

SheetColumn key_column(Key key) {
  static const std::array<SheetColumn, kKeyCount> columns{{
      {"machine_id", "machine"},
      {"target", "target"},
      {"target_version", "target version"},
      {"test_set", "test set"},
      {"validation_set", "validation set"},
      {"asked_method", "method"},
      {"resolution", "resolution"},
      {"tolerance", "tolerance"},
      {"k", "k"},
      {"n", "n"},
      {"asked_sharpness", "sharpness"},
      {"budget", "budget"},
      {"threads", "threads"},
      {"construction", "construction"},
  }};
  return columns[key];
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
