#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/scaled.hpp"

namespace beliefbench::evaluation {

/// The products of 1 + e^z over a layer's units, for a block of the states of its few inputs.
///
/// A state's bits are, from bit 0 up, low, middle and top. With the first two counted as -1/2 or 1/2, a logit is
/// z = top + middle + low, and
///
///     1 + e^z = e^(top + middle) (A + B),   A = e^-top e^-middle,   B = e^low.
///
/// The first factor is summed over the units as a log. For the second, A and B come from tables, so a state and a unit
/// cost one addition and one multiplication. A top that saturates its unit in the whole block is moved to 50 nats past
/// saturation, which changes the factor by under 2^-72. So nothing overflows or underflows at any bias or top weight.
/// Exponents are moved out of the products, exactly, before they could.
///
/// B has the roundings of its table's first entry (6) and of 8 exponentials and products (40); A has fewer. With the
/// addition and the multiplication, a unit adds at most kUnitError.
class StateFactors {
 public:
  static constexpr std::size_t kLowBits = 8;
  static constexpr std::size_t kMiddleBits = 6;
  static constexpr double kUnitError = 50 * kRounding;
  /// The low table is in panels of this many states, and the middle one in groups of this many rows.
  static constexpr std::size_t kPanel = 8;
  static constexpr std::size_t kGroup = 4;

  /// Whether a unit's low and middle weights are small enough for tables.
  static bool suits(const Layer& layer, std::size_t unit);

  /// For those units of a layer without exponents, which must outlive it.
  StateFactors(const Layer& layer, std::vector<std::size_t> units);

  /// Under 6 inputs, a block is filled up with states of inputs that have no weights.
  std::size_t low_bits() const { return low_bits_; }
  std::size_t lows() const { return std::size_t{1} << low_bits_; }
  std::size_t rows() const { return std::size_t{1} << middle_bits_; }
  const std::vector<std::size_t>& units() const { return units_; }

  /// B and e^-middle, for units()[index].
  double low(std::size_t index, std::size_t state) const { return low_[place(index, state, kPanel)]; }
  double middle(std::size_t index, std::size_t row) const { return middle_[place(index, row, kGroup)]; }

  struct Top {
    double factor;                 ///< e^-top
    long double log;               ///< What the first factor takes for top.
    double most_bits, least_bits;  ///< A + B is from 2^-least_bits to 2^most_bits.
  };
  Top top(std::size_t index, std::size_t block) const;

  /// Sets `products`, by rows, to the products of A + B, with mantissas from 1 to 2, and `row_logs` to the logs of the
  /// products of the first factors.
  void fill(std::size_t block, ScaledSpan products, std::span<long double> row_logs) const;

 private:
  struct Range {
    long double centre;  // The logit where the low and middle bits are 1/2, and the top ones 0.
    double low, middle;  // The largest sizes of those parts.
  };

  std::size_t place(std::size_t index, std::size_t state, std::size_t side_by_side) const {
    return (state / side_by_side * units_.size() + index) * side_by_side + state % side_by_side;
  }

  Layer layer_;
  std::vector<std::size_t> units_;
  std::size_t low_bits_;
  std::size_t middle_bits_;
  std::vector<Range> ranges_;
  std::shared_ptr<double[]> low_;
  std::vector<double> middle_;
  std::vector<long double> middle_logs_;  // For each row, summed over the units.
};

/// Some consecutive units of StateFactors, for its inner loop.
struct FactorChunk {
  const double* low;     ///< At the first of them.
  const double* middle;  ///< Likewise.
  std::size_t all_units;
  std::size_t lows;
  std::size_t rows;
  std::span<const double> tops;
  /// The numbers of units after which exponents must be moved out. The last is tops.size().
  std::span<const std::uint32_t> stops;
};
inline constexpr std::size_t kUnitsInChunk = 272;

/// Multiplies `products`, whose mantissas are from 1 to 2 before and after, by each unit's A + B.
void multiply_factors(const FactorChunk& chunk, ScaledSpan products);

}  // namespace beliefbench::evaluation
