#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "results/columns.hpp"

namespace beliefbench {

/// Named values as one line of text with a checksum, so that a line which a kill cut short is never taken for whole.
/// Unlike JSON it carries NaN, infinities and file names that are not UTF-8. Journals and child processes use it.
class Record {
 public:
  void set(const std::string& name, const std::string& value) { fields_[name] = value; }
  void set(const std::string& name, std::int64_t value) { set(name, cell_text(value)); }
  void set(const std::string& name, double value) { set(name, cell_text(value)); }
  /// Leaves `value` alone if the record has no such name.
  template <class Value>
  void get(const std::string& name, Value& value) const {
    if (!has(name)) return;
    const std::string& text = fields_.at(name);
    if constexpr (std::same_as<Value, std::string>) {
      value = text;
    } else {
      std::from_chars(text.data(), text.data() + text.size(), value);
    }
  }
  bool has(const std::string& name) const { return fields_.contains(name); }

  /// Ends in a newline, and has no other.
  std::string line() const;
  /// Takes a line without its newline. Empty if it is damaged.
  static std::optional<Record> parse(std::string_view line);

 private:
  std::map<std::string, std::string> fields_;
};

template <class Row>
Record record_of(const Row& row) {
  Record record;
  for_each_field(row, [&](const char* name, const auto& value) { record.set(name, value); });
  return record;
}

template <class Row>
Row row_of(const Record& record) {
  Row row;
  for_each_field(row, [&](const char* name, auto& value) { record.get(name, value); });
  return row;
}

/// Hashes as 16 hexadecimal digits. Files hold these, so they can never change.
std::string text_id(std::string_view text);
/// Of a file's bytes. Throws InputError if it cannot be read.
std::string file_id(const std::filesystem::path& path);

}  // namespace beliefbench
