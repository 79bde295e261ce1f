#include "text/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

namespace beliefbench {
namespace {

std::string rounded_with_unit(double value, const char* unit) {
  if (value >= 1e4) return fmt::format("{:.1e} {}", value, unit);
  return fmt::format("{} {}", value < 10 ? std::round(10 * value) / 10 : std::round(value), unit);
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 1e-3) return rounded_with_unit(1e6 * seconds, "us");
  if (seconds < 1) return rounded_with_unit(1000 * seconds, "ms");
  if (seconds < 100) return rounded_with_unit(seconds, "s");
  if (seconds < 6000) return rounded_with_unit(seconds / 60, "min");
  return rounded_with_unit(seconds / 3600, "h");
}

std::string significant_digits(double value, int digits) {
  if (value == 0) return "0";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  // The exponent is read after rounding, so that 9.996 becomes 10.0 and not 10.00.
  const std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
  const std::size_t letter = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(letter + 1));
  if (exponent < -3 || exponent > 6) return fmt::format("{}e{}", scientific.substr(0, letter), exponent);
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

std::string size_text(double bytes, bool padded) {
  if (!(std::abs(bytes) >= 1024)) return fmt::format("{:.0f} B", bytes);
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; unit + 1 < kUnits.size() && std::abs(bytes) >= 1024; ++unit) bytes /= 1024;
  const std::string digits = significant_digits(bytes, 3);
  return fmt::format("{} {}", padded ? digits : fmt::format("{:g}", std::stod(digits)), kUnits[unit]);
}

std::string grouped_digits(std::string number, std::string_view separator, std::size_t least_digits) {
  if (number.size() < least_digits || number.find_first_not_of("0123456789") != std::string::npos) return number;
  for (std::size_t place = number.size(); place > 3;) number.insert(place -= 3, separator);
  return number;
}

std::string upper_limit_text(double limit) {
  const std::string nearest = significant_digits(limit, 2);
  const double shown = std::strtod(nearest.c_str(), nullptr);
  return "<" + (shown >= limit ? nearest
                               : significant_digits(shown + std::pow(10, std::floor(std::log10(shown) + 1e-9) - 1), 2));
}

}  // namespace beliefbench
