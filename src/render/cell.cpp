#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "beliefbench/render/sheet.hpp"
#include "text/units.hpp"

namespace beliefbench {
namespace {

SheetCell cell_with_unit(double value, double unit, std::string_view symbol) {
  SheetCell cell = SheetCell::real(value);
  if (!std::isfinite(value)) return cell;
  return cell.shown_as(fmt::format("{} {}", significant_digits(value / unit, 3), symbol));
}

}  // namespace

SheetCell SheetCell::missing() {
  return {Kind::kEmpty, "", "-", {}};
}

SheetCell SheetCell::text(std::string value) {
  return {Kind::kText, value, std::move(value), {}};
}

SheetCell SheetCell::formula(std::string value) {
  return {Kind::kText, value, std::move(value), {}, true};
}

SheetCell SheetCell::boolean(bool value) {
  return {Kind::kBoolean, value ? "true" : "false", value ? "yes" : "no", {}};
}

SheetCell SheetCell::integer(std::int64_t value) {
  return big_integer(std::to_string(value));
}

SheetCell SheetCell::big_integer(std::string digits) {
  const std::string_view magnitude = std::string_view(digits).substr(digits.starts_with('-') ? 1 : 0);
  if (magnitude.empty() || magnitude.find_first_not_of("0123456789") != std::string_view::npos ||
      (magnitude.size() > 1 && magnitude.starts_with('0'))) {
    throw std::invalid_argument(fmt::format("'{}' is not an integer in decimal digits", digits));
  }
  return {Kind::kNumber, digits, std::move(digits), {}};
}

SheetCell SheetCell::real(double value, int digits) {
  if (std::isnan(value)) return missing();
  return {Kind::kNumber, fmt::format("{}", value), significant_digits(value, std::max(digits, 1)), {}};
}

SheetCell SheetCell::seconds(double value) {
  const double size = std::abs(value);
  // Each limit is where three digits round up to the next unit.
  if (size == 0 || size >= 0.9995) return cell_with_unit(value, 1, "s");
  if (size >= 0.9995e-3) return cell_with_unit(value, 1e-3, "ms");
  if (size >= 0.9995e-6) return cell_with_unit(value, 1e-6, "us");
  return cell_with_unit(value, 1e-9, "ns");
}

SheetCell SheetCell::bytes(double value) {
  return std::isfinite(value) ? real(value).shown_as(size_text(value, true)) : real(value);
}

SheetCell SheetCell::shown_as(std::string words) const {
  SheetCell cell = *this;
  cell.shown = std::move(words);
  return cell;
}

SheetCell SheetCell::with_note(std::size_t note) const {
  SheetCell cell = *this;
  cell.notes.insert(note);
  return cell;
}

}  // namespace beliefbench
