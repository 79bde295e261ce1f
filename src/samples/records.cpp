#include "samples/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "samples/cells.hpp"

namespace beliefbench::samples {
namespace {

constexpr std::size_t kMaxLineBytes = 1 << 20;

std::size_t marker_length(std::string_view text) {
  if (text.starts_with("//")) return 2;
  if (text.starts_with('@')) {
    const std::string keyword = fold_case(text.substr(0, text.find_first_of(" \t")));
    return keyword == "@relation" || keyword == "@attribute" || keyword == "@data" ? 1 : 0;
  }
  if (!text.starts_with('#') && !text.starts_with('%')) return 0;
  // A spreadsheet's error in the first cell must not hide the row.
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (text.starts_with(error)) return 0;
  }
  return 1;
}

// Weka and Python put single quotes around a word; spreadsheets keep leading zeros through '0101 and ="0101".
std::string_view without_text_marks(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"')) return cell.substr(2, cell.size() - 3);
  if (cell.size() < 2 || !cell.starts_with('\'')) return cell;
  return cell.substr(1, cell.size() - (cell.ends_with('\'') ? 2 : 1));
}

}  // namespace

std::optional<std::string_view> RecordReader::next_line() {
  const auto read_more = [&] {
    text_.erase(0, std::exchange(start_, 0));
    return file_.read_more(text_);
  };
  if (after_carriage_return_ && (start_ < text_.size() || read_more()) && text_[start_] == '\n') ++start_;
  std::size_t length = 0;
  do {
    const std::string_view rest = std::string_view(text_).substr(start_);
    const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r' || letter == '\0'; };
    length = std::find_if(rest.begin() + length, rest.end(), ends_line) - rest.begin();
    if (length > kMaxLineBytes)
      refuse_line(file_.path(), lines_read_ + 1, "the line is longer than the limit of 1 MiB");
  } while (start_ + length == text_.size() && read_more());
  if (start_ == text_.size()) return std::nullopt;

  ++lines_read_;
  std::string_view text = std::string_view(text_).substr(start_, length);
  start_ += length;
  const char ending = start_ < text_.size() ? text_[start_++] : '\n';
  if (ending == '\0')
    refuse_line(file_.path(), lines_read_,
                "has a zero byte: the file is not text, or is UTF-16 without a byte-order mark; save it as UTF-8");
  after_carriage_return_ = ending == '\r';
  // Files that were joined have a mark at the start of each, and DOS ends a file with Ctrl-Z.
  while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.ends_with('\x1A')) text.remove_suffix(1);
  return text;
}

bool RecordReader::next() {
  while (const std::optional<std::string_view> text = next_line()) {
    line = lines_read_;
    marker_bytes = marker_length(trim_cell(*text));
    cells.clear();
    unquoted_.clear();
    const bool has_quotes = text->find('"') != std::string_view::npos;
    for (std::string_view rest = *text;; rest.remove_prefix(1)) {
      if (has_quotes) {
        unquote(rest);
      } else {
        // Most cells are a lone 0 or 1, and need no other check.
        for (; rest.size() > 2 && (rest[0] | 1) == '1' && rest[1] == delimiter_ && cells.size() < kMaxColumns;
             rest.remove_prefix(2))
          cells.emplace_back(rest.data(), 1);
        add_cell(take_cell(rest));
      }
      if (rest.empty()) break;
    }
    for (const std::string& cell : unquoted_) add_cell(cell);
    const auto is_filled = [](std::string_view cell) { return !cell.empty(); };
    if (std::ranges::none_of(cells, is_filled)) continue;
    // A spreadsheet puts quotes around a comment that has a delimiter in it.
    if (cells[0].starts_with("# ") && std::ranges::count_if(cells, is_filled) == 1) marker_bytes = 1;
    return true;
  }
  return false;
}

std::string_view RecordReader::take_cell(std::string_view& rest) const {
  const char other = delimiter_ == kBlanks ? '\t' : delimiter_;
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != delimiter_ && rest[end] != other) ++end;
  return std::exchange(rest, rest.substr(end)).substr(0, end);
}

void RecordReader::unquote(std::string_view& rest) {
  std::string& cell = unquoted_.emplace_back();
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(delimiter_ == '\t' ? " " : " \t")));
  const bool is_quoted = rest.starts_with('"');
  while (rest.starts_with('"')) {
    rest.remove_prefix(1);
    // A comment ends with its line, whatever quotes it has.
    while (rest.find('"') == std::string_view::npos && marker_bytes == 0) {
      cell.append(rest) += ' ';
      const std::optional<std::string_view> more = next_line();
      if (!more || cell.size() > kMaxLineBytes) refuse_line(file_.path(), line, "a quote is never closed");
      rest = *more;
    }
    const std::string_view inside = rest.substr(0, rest.find('"'));
    rest.remove_prefix(std::min(rest.size(), inside.size() + 1));
    cell.append(inside).append(rest.starts_with('"') ? "\"" : "");
  }
  cell += take_cell(rest);
  if (is_quoted && cell.empty()) cell = " ";  // Between blanks, "" is still a cell.
  if (unquoted_.size() > kMaxLineBytes) refuse_line(file_.path(), line, "the row is longer than the limit of 1 MiB");
}

void RecordReader::add_cell(std::string_view cell) {
  if (cell.empty() && delimiter_ == kBlanks) return;
  if (cells.size() == kMaxColumns) {
    if (marker_bytes > 0) return;
    refuse_line(file_.path(), line, fmt::format("the row has more than the limit of {} columns", kMaxColumns));
  }
  cells.push_back(cell.size() == 1 && cell.front() > ' ' ? cell : without_text_marks(trim_cell(cell)));
}

}  // namespace beliefbench::samples
