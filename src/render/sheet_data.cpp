// A sheet for programs, at full precision. JSON is written here since a library's numbers stop at 64 bits.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "beliefbench/text/parse.hpp"
#include "render/escape.hpp"
#include "render/sheet_formats.hpp"

namespace beliefbench {
namespace {

std::vector<std::string> footnotes_of_row(const Sheet& sheet, const std::vector<SheetCell>& row) {
  std::set<std::size_t> numbers;
  for (const SheetCell& cell : row) numbers.insert(cell.notes.begin(), cell.notes.end());
  for (const SheetColumn& column : sheet.columns) numbers.insert(column.notes.begin(), column.notes.end());
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const std::size_t number : numbers) texts.push_back(sheet.footnotes.at(number));
  return texts;
}

std::string json_strings(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return "[" + joined(texts, ", ") + "]";
}

std::string json_value(const SheetCell& cell) {
  if (cell.kind == SheetCell::Kind::kEmpty) return "null";
  if (cell.kind == SheetCell::Kind::kText) return json_string(cell.exact);
  if (cell.exact.ends_with("inf")) return cell.exact.starts_with('-') ? "\"-Infinity\"" : "\"Infinity\"";
  return cell.exact;
}

std::vector<std::string> json_names(const Sheet& sheet) {
  std::vector<std::string> names;
  names.reserve(sheet.columns.size());
  for (const SheetColumn& column : sheet.columns) names.push_back(json_string(column.name));
  return names;
}

std::string json_object(const Sheet& sheet, const std::vector<std::string>& names, const std::vector<SheetCell>& row) {
  std::string line = "{";
  for (std::size_t column = 0; column < row.size(); ++column)
    line += fmt::format("{}: {}, ", names[column], json_value(row[column]));
  return line + "\"notes\": " + json_strings(footnotes_of_row(sheet, row)) + '}';
}

RowSource own_rows(const Sheet& sheet) {
  return {sheet.rows.size(), [&sheet](std::size_t index) { return sheet.rows[index]; }};
}

/// One table with the columns of all the sheets.
class CsvWriter {
 public:
  CsvWriter(std::ostream& out, std::span<const Sheet> sheets, bool with_titles) : out_(out), with_titles_(with_titles) {
    if (with_titles) names_.emplace_back("table");
    for (const Sheet& sheet : sheets) {
      with_notes_ = with_notes_ || !sheet.notes.empty() || !sheet.footnotes.empty();
      for (const SheetColumn& column : sheet.columns) {
        if (position(column.name) == names_.size()) names_.push_back(column.name);
      }
    }
    std::vector<std::string> header = names_;
    for (std::string& name : header) name = csv_field(name);
    if (with_notes_) header.emplace_back("notes");
    out_ << joined(header, ",") << '\n';
  }

  void write(const Sheet& sheet, const RowSource& rows) {
    std::vector<std::size_t> positions;
    positions.reserve(sheet.columns.size());
    for (const SheetColumn& column : sheet.columns) positions.push_back(position(column.name));
    for (std::size_t index = 0; index < rows.count; ++index) {
      const std::vector<SheetCell> row = rows.row(index);
      std::vector<std::string> fields(names_.size());
      if (with_titles_) fields[0] = csv_field(sheet.title);
      for (std::size_t column = 0; column < row.size(); ++column) {
        const SheetCell& cell = row[column];
        fields[positions[column]] = cell.kind == SheetCell::Kind::kText ? csv_field(cell.exact) : cell.exact;
      }
      std::vector<std::string> notes = footnotes_of_row(sheet, row);
      if (index == 0) notes.insert(notes.end(), sheet.notes.begin(), sheet.notes.end());
      if (with_notes_) fields.push_back(csv_field(joined(notes, " | ")));
      out_ << joined(fields, ",") << '\n';
    }
  }

 private:
  std::size_t position(const std::string& name) const { return std::ranges::find(names_, name) - names_.begin(); }

  std::ostream& out_;
  bool with_titles_;
  bool with_notes_ = false;
  std::vector<std::string> names_;
};

}  // namespace

void write_csv(std::ostream& out, const Sheet& sheet, const RowSource& rows) {
  CsvWriter(out, std::span(&sheet, 1), false).write(sheet, rows);
}

void write_json(std::ostream& out, const Sheet& sheet, const RowSource& rows) {
  const std::vector<std::string> names = json_names(sheet);
  out << fmt::format("{{\n  \"title\": {},\n  \"columns\": [{}],\n  \"rows\": [", json_string(sheet.title),
                     joined(names));
  for (std::size_t index = 0; index < rows.count; ++index) {
    out << (index == 0 ? "\n    " : ",\n    ") << json_object(sheet, names, rows.row(index));
  }
  out << "\n  ],\n  \"notes\": " << json_strings(sheet.notes) << "\n}\n";
}

std::string csv_of(std::span<const Sheet> sheets, bool with_titles) {
  std::ostringstream out;
  CsvWriter writer(out, sheets, with_titles);
  for (const Sheet& sheet : sheets) writer.write(sheet, own_rows(sheet));
  return out.str();
}

std::string json_of_row(const Sheet& sheet, std::size_t row) {
  return json_object(sheet, json_names(sheet), sheet.rows.at(row)) + '\n';
}

std::string json_of(const Sheet& sheet) {
  std::ostringstream out;
  write_json(out, sheet, own_rows(sheet));
  return out.str();
}

}  // namespace beliefbench
