#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>

namespace beliefbench {

/// An exact integer of any size. It wraps Boost's, so that only one file has to compile that.
class Count {
 public:
  Count(std::int64_t value = 0);
  static Count power_of_two(std::int64_t exponent);

  /// -1 if it does not fit.
  std::int64_t narrow() const;
  /// Infinite if it does not fit.
  double to_double() const;
  std::string to_string() const;

  friend Count operator+(const Count& left, const Count& right);
  friend Count operator-(const Count& left, const Count& right);
  friend Count operator*(const Count& left, const Count& right);
  /// Rounds towards zero.
  friend Count operator/(const Count& left, const Count& right);
  friend std::strong_ordering operator<=>(const Count& left, const Count& right);
  friend bool operator==(const Count& left, const Count& right);
  /// The quotient, even of numbers that overflow a double.
  friend double ratio(const Count& numerator, const Count& denominator);
  /// Rounds down.
  friend Count square_root(const Count& count);

 private:
  struct Value;
  explicit Count(Value value);

  std::shared_ptr<const Value> value_;
};

/// For a numerator of at least zero and a positive denominator.
inline Count divide_up(const Count& numerator, const Count& denominator) {
  return (numerator + denominator - 1) / denominator;
}

}  // namespace beliefbench
