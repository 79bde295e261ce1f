#pragma once

#include <string>
#include <string_view>

namespace beliefbench {

/// With its trailing zeros, and with an exponent if it is very large or small.
std::string significant_digits(double value, int digits);

/// Rounded for a message: "12 ms", "3.4 s", "5 min", "1.5 h".
std::string duration_text(double seconds);

/// To three digits, such as "512 MiB". In a column of a table, `padded` keeps the zeros of "4.00 MiB".
std::string size_text(double bytes, bool padded = false);

/// "1114128" as "1,114,128". Anything but a whole number of at least `least_digits` is left as it is.
std::string grouped_digits(std::string number, std::string_view separator = ",", std::size_t least_digits = 4);

/// "<5.3e-11": two digits, rounded up so that it stays a limit.
std::string upper_limit_text(double limit);

}  // namespace beliefbench
