#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>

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

}  // namespace beliefbench::tracking
