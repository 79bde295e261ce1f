#include "samples/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "samples/records.hpp"

namespace beliefbench::samples {
namespace {

using Rows = std::span<const Row>;

enum class Role { kTitle, kHeader, kSample, kEither };

/// What a cell seems to be, going by the cells below it. A letter such as y is a value that could be a name.
enum Vote { kAbstains, kName, kUnsure, kLetter, kValue };

Vote vote_on(std::string_view cell, const Profile& below) {
  const CellKind kind = classify(cell);
  if (kind == CellKind::kMissing) return kAbstains;
  if (below.filled == 0) return kind == CellKind::kWord ? kName : kValue;
  if (below.is_numeric()) {
    if (kind == CellKind::kWord) return kName;
    return kind != CellKind::kBitWord && (below.of(kind) > 0 || below.of(CellKind::kNumber) > 0) ? kValue : kUnsure;
  }
  const bool is_letter = cell.size() == 1;
  if (below.values.contains(fold_case(cell))) return is_letter ? kLetter : kValue;
  const bool has_bit_words = 2 * below.of(CellKind::kBitWord) > below.filled;
  const bool has_letters = below.values.begin()->first.size() == 1;
  if (kind == CellKind::kBitWord && has_bit_words && is_letter == has_letters) return is_letter ? kLetter : kValue;
  if (below.values.size() > 2 && !has_bit_words) return kAbstains;
  return kind == CellKind::kWord && (below.values.size() > 1 || (has_bit_words && !has_letters)) ? kName : kUnsure;
}

std::size_t filled_width(const Row& row) {
  std::size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

/// How many cells count up from 0 or 1, as pandas names columns, if all that are numbers do.
std::size_t numbered_cells(const Row& row) {
  std::vector<std::string> numbers;
  std::ranges::copy_if(row.cells, std::back_inserter(numbers), [](const auto& cell) { return !!read_number(cell); });
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index] != std::to_string(index + (numbers[0] == "1" ? 1 : 0))) return 0;
  }
  return numbers.size();
}

Role role_of(const Row& row, Rows below, std::size_t width) {
  std::array<std::size_t, kValue + 1> votes{};
  bool names_amounts = false;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const Profile profile(below, column);
    if (profile.filled == 0 && !below.empty() && column < width) continue;
    const Vote vote = vote_on(row.cell(column), profile);
    ++votes.at(vote);
    if (vote == kName && is_count_name(row.cell(column)) && row.cells.size() == width) return Role::kHeader;
    names_amounts = names_amounts || (vote == kName && profile.of(CellKind::kNumber) > 0 && profile.is_numeric());
  }
  const std::size_t values = votes[kLetter] + votes[kValue];
  const std::size_t others = votes[kName] + votes[kUnsure];
  if (below.empty() && values > 0) return Role::kSample;
  const std::size_t filled = filled_width(row);
  const auto is_longer = [&](const Row& other) { return filled_width(other) > filled; };
  if (filled > width || 2 * std::ranges::count_if(below, is_longer) > std::ssize(below))
    return values > others || filled == 0 ? Role::kSample : Role::kTitle;

  const std::size_t numbered = numbered_cells(row);
  const Profile first(below, 0);
  const bool above_index = row.cell(0).empty() && first.filled > 1 && first.is_distinct();
  if (numbered > 0 && (row.cell(filled - 1) == std::to_string(numbered) ? numbered > 2 : numbered > 3))
    return Role::kHeader;
  if (numbered > 0 && (above_index || names_amounts || values == 0)) return Role::kHeader;
  if (votes[kName] > 0) return votes[kValue] == 0 && others > 2 * votes[kLetter] ? Role::kHeader : Role::kEither;
  return others == 0 || votes[kValue] > 0 ? Role::kSample : Role::kEither;
}

}  // namespace

std::vector<std::string> take_header(CellTable& table, std::size_t width, char delimiter, const std::string& header) {
  const auto is_prose = [](const std::string& cell) { return cell.find(' ') != std::string::npos; };
  const auto role_at = [&](std::size_t index) {
    const Rows below = Rows(table.head).subspan(index + 1);
    Row row = table.head[index];
    // R writes no cell above its row names.
    if (row.cells.size() + 1 == width && below.size() > 1 && (width > 3 || numbered_cells(row) == 0) &&
        Profile(below, 0).is_distinct()) {
      Row shifted = row;
      shifted.cells.emplace(shifted.cells.begin());
      if (role_of(shifted, below, width) == Role::kHeader) return Role::kHeader;
    }
    return role_of(row, below, width);
  };
  // A title can have as many words as the table has columns, but then the header is still to come.
  const auto is_title = [&](std::size_t index) {
    const Row& row = table.head[index];
    const Role role = role_at(index);
    const bool may_be_title =
        role == Role::kHeader ? width > 1 || is_prose(row.cells[0]) : std::ranges::all_of(row.cells, is_prose);
    return role == Role::kTitle ||
           (may_be_title && index + 2 < table.head.size() && role_at(index + 1) == Role::kHeader);
  };
  std::size_t first = 0;
  while (first + 1 < table.head.size() && is_title(first)) ++first;
  const Row top = table.head[first];
  const Role role = header == "auto" ? role_at(first) : header == "yes" ? Role::kHeader : Role::kSample;
  const std::string flag = field_name("header");
  if (role == Role::kEither) {
    table.refuse(top.line,
                 fmt::format("the row that starts with {} is partly unlike those below it, and could be a header "
                             "or a sample; give {} yes or no",
                             shown(top.cell(0)), flag));
  }
  if (role == Role::kSample && header == "auto" && first > 0) {
    // A row of names right above the samples is no title, even if it has too many or too few.
    const Row& above = table.head[first - 1];
    if (above.cells.size() != width && filled_width(above) > 1 &&
        (std::ranges::any_of(above.cells, is_count_name) ||
         (delimiter != kBlanks && std::ranges::none_of(above.cells, is_prose)))) {
      table.refuse(above.line,
                   fmt::format("the header has {} names, but the rows have {} cells; if it is a title, give {} no",
                               filled_width(above), width, flag));
    }
  }
  if (role == Role::kSample && header == "auto" && top.cell(0) == "0" && numbered_cells(top) == width) {
    table.warnings.push_back(fmt::format(
        "line {} is read as a sample; if it numbers the columns, as pandas does, give {} yes", top.line, flag));
  }
  if (first > 0)
    table.warnings.push_back(fmt::format("skipped {} line(s) of text above line {} as a title", first, top.line));
  table.head.erase(table.head.begin(), table.head.begin() + first + (role == Role::kHeader ? 1 : 0));
  if (table.head.empty()) table.refuse(top.line, "found no samples, only text such as " + shown(top.cell(0)));
  if (role != Role::kHeader) return {};
  table.names = top.cells;
  if (top.cells.size() + 1 == width && Profile(table.head, width - 1).filled > 0)
    table.names.emplace(table.names.begin());
  return top.cells;
}

}  // namespace beliefbench::samples
