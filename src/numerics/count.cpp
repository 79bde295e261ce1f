#include "beliefbench/numerics/count.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>
#include <utility>

namespace beliefbench {
namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// How far to shift a number right so that it fits a double.
int excess_bits(const BigInteger& number) {
  constexpr int kKeptBits = 128;
  return number == 0 ? 0 : std::max(0, static_cast<int>(msb(abs(number))) - kKeptBits);
}

}  // namespace

struct Count::Value {
  BigInteger number;
};

Count::Count(std::int64_t value) : Count(Value{value}) {}

Count::Count(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

Count Count::power_of_two(std::int64_t exponent) {
  Value power;
  bit_set(power.number, exponent);
  return Count(std::move(power));
}

std::int64_t Count::narrow() const {
  return abs(value_->number) > std::numeric_limits<std::int64_t>::max() ? -1
                                                                        : value_->number.convert_to<std::int64_t>();
}

double Count::to_double() const {
  return ratio(*this, 1);
}

std::string Count::to_string() const {
  return value_->number.str();
}

Count operator+(const Count& left, const Count& right) {
  return Count(Count::Value{left.value_->number + right.value_->number});
}

Count operator-(const Count& left, const Count& right) {
  return Count(Count::Value{left.value_->number - right.value_->number});
}

Count operator*(const Count& left, const Count& right) {
  return Count(Count::Value{left.value_->number * right.value_->number});
}

Count operator/(const Count& left, const Count& right) {
  return Count(Count::Value{left.value_->number / right.value_->number});
}

std::strong_ordering operator<=>(const Count& left, const Count& right) {
  return left.value_->number.compare(right.value_->number) <=> 0;
}

bool operator==(const Count& left, const Count& right) {
  return left.value_->number == right.value_->number;
}

double ratio(const Count& numerator, const Count& denominator) {
  const BigInteger& above = numerator.value_->number;
  const BigInteger& below = denominator.value_->number;
  const int above_shift = excess_bits(above);
  const int below_shift = excess_bits(below);
  return std::ldexp((above >> above_shift).convert_to<double>() / (below >> below_shift).convert_to<double>(),
                    above_shift - below_shift);
}

Count square_root(const Count& count) {
  return Count(Count::Value{sqrt(count.value_->number)});
}

}  // namespace beliefbench
