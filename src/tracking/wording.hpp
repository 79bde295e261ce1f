#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/tracking/measurements.hpp"
#include "text/units.hpp"

namespace beliefbench::tracking {

/// "1 case", "2 cases".
inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 || noun.ends_with('s') ? "" : "s");
}

/// "4.2%", "130%".
inline std::string percent_text(double fraction) {
  return significant_digits(100 * fraction, 2) + "%";
}

/// A value with its unit, or a status's name.
inline SheetCell value_cell(const Quantity& quantity, double value, const std::string& name) {
  if (std::isnan(value)) return SheetCell::missing();
  if (is_status(quantity)) return SheetCell::text(name);
  if (quantity.unit == kSeconds) return SheetCell::seconds(value);
  if (quantity.unit == kBytes) return SheetCell::bytes(value);
  const bool is_whole = !is_noisy(quantity) && value == std::floor(value) && std::abs(value) < 0x1p63;
  const SheetCell cell = is_whole ? SheetCell::integer(static_cast<std::int64_t>(value))
                                  : SheetCell::real(value, is_noisy(quantity) ? 3 : 6);
  return quantity.unit.empty() ? cell : cell.shown_as(cell.shown + " " + quantity.unit);
}

}  // namespace beliefbench::tracking
