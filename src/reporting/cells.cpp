#include "reporting/cells.hpp"

#include <fmt/format.h>

#include <cmath>

#include "text/units.hpp"

namespace beliefbench::reporting {

double number_in(const Cell& cell) {
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return std::get<std::int64_t>(cell) == -1 ? NAN : static_cast<double>(std::get<std::int64_t>(cell));
}

SheetCell stored_cell(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return SheetCell::text(*text);
  if (const auto* real = std::get_if<double>(&cell)) return SheetCell::real(*real);
  const std::int64_t value = std::get<std::int64_t>(cell);
  return value == -1 ? SheetCell::missing() : SheetCell::integer(value);
}

SheetCell words_cell(const std::string& words) {
  return words.empty() ? SheetCell::missing() : SheetCell::text(words);
}

SheetCell value_cell(const ColumnSpec& column, double value) {
  constexpr double kMostPlainBits = 13;
  if (column.unit == kSeconds) return SheetCell::seconds(value);
  if (column.unit == kBytes) return SheetCell::bytes(value);
  const bool is_small_error = column.noise == Noise::kRounding && std::abs(value) < 1e-3;
  SheetCell cell = SheetCell::real(value, is_small_error ? 2 : column.digits);
  if (!column.is_log2 || std::isnan(value)) return cell;
  return cell.shown_as(value > kMostPlainBits ? fmt::format("2^{:.0f}", value)
                                              : significant_digits(std::exp2(value), column.digits));
}

SheetColumn head_of(const ColumnSpec& column, Format format) {
  const bool is_brief = format != Format::kLatex && !column.brief.empty();
  return {std::string(column.name), is_brief ? std::string(column.brief) : column.quantity().label};
}

Subject subject_of(const ColumnSpec& column) {
  if (column.noise != Noise::kNone) return column.noise == Noise::kRounding ? Subject::kError : Subject::kCost;
  return column.better == Better::kLower && !column.is_log2 ? Subject::kSize : Subject::kOther;
}

}  // namespace beliefbench::reporting
