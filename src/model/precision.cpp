#include "beliefbench/model/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/text/parse.hpp"
#include "model/altered_network.hpp"
#include "numerics/wide_size.hpp"

namespace beliefbench {

namespace {

constexpr std::array<std::pair<std::string_view, Precision>, 5> kNamedFormats{
    {{"exact", {}},
     {"float64", {Precision::kFloat64, 64, 11}},
     {"float32", {Precision::kFloat32, 32, 8}},
     {"float16", {Precision::kFloat16, 16, 5}},
     {"bfloat16", {Precision::kBfloat16, 16, 8}}}};
constexpr std::int64_t kMostBits = std::int64_t{1} << 32;
constexpr std::int64_t kMostExponentBits = 40;

WideSize size_at(const Parameters& part, std::size_t index) {
  return WideSize::of(part.values[index], part.exponents.empty() ? 0 : part.exponents[index]);
}

/// Rounds each value to a multiple of 2^step_for(its exponent).
template <class StepFor>
void round_all(std::span<const Parameters> parts, StepFor step_for) {
  for (const Parameters& part : parts) {
    for (std::size_t index = 0; index < part.values.size(); ++index) {
      double& value = part.values[index];
      if (value == 0) continue;
      const WideSize size = size_at(part, index);
      const std::int64_t digits = size.exponent - step_for(size.exponent);
      if (digits >= std::numeric_limits<double>::digits) continue;
      const int kept = static_cast<int>(std::max<std::int64_t>(digits, -1));
      const double steps = std::nearbyint(std::ldexp(size.fraction, kept));
      int scale = std::ilogb(value) + 1 - kept;
      if (!part.exponents.empty() && std::isinf(std::ldexp(steps, scale))) {
        --scale;
        ++part.exponents[index];
      }
      value = std::copysign(std::ldexp(steps, scale), value);
      if (std::isinf(value)) throw Unsupported("a weight rounds up to 2^1024, which no double holds");
    }
  }
}

WideSize largest_of(std::span<const Parameters> parts) {
  WideSize largest;
  for (const Parameters& part : parts) {
    for (std::size_t index = 0; index < part.values.size(); ++index) largest = std::max(largest, size_at(part, index));
  }
  return largest;
}

void round_to_fixed(std::span<const Parameters> parts, std::int64_t bits) {
  const WideSize largest = largest_of(parts);
  const bool fits = largest.fraction <= 1 - std::exp2(static_cast<double>(1 - bits));
  const std::int64_t step = largest.exponent - (bits - 1) + (fits ? 0 : 1);
  round_all(parts, [step](std::int64_t /*exponent*/) { return step; });
}

void round_to_float(std::span<const Parameters> parts, Precision format) {
  round_all(parts, [digits = format.fraction_bits() + 1, least = format.log2_least_step()](std::int64_t exponent) {
    return std::max(exponent - digits, least);
  });
}

void require_within(const std::shared_ptr<const Network>& network, Precision format) {
  const double largest = summarise_weights(*network).log2_max_weight;
  // Rounding at most doubles a weight. Nearer than that, a logarithm is too coarse to decide.
  if (largest < static_cast<double>(format.log2_overflow()) - 1) return;
  summarise_weights(AlteredNetwork(network, [&](std::size_t, std::span<const Parameters> parts) {
    round_to_float(parts, format);
    if (largest_of(parts).exponent <= format.log2_overflow()) return;
    throw Unsupported(fmt::format("the largest weight is 2^{:.1f}, but {} holds only sizes under 2^{}", largest,
                                  format.name(), format.log2_overflow()));
  }));
}

}  // namespace

Precision Precision::fixed(std::int64_t bits) {
  if (bits < 2 || bits > kMostBits)
    throw InputError(fmt::format("fixed:B takes from 2 to {} bits, not {}", kMostBits, bits));
  return {kFixed, bits};
}

Precision Precision::floating(std::int64_t exponent_bits, std::int64_t fraction_bits) {
  if (exponent_bits < 2 || exponent_bits > kMostExponentBits || fraction_bits < 1 || fraction_bits > kMostBits) {
    throw InputError(fmt::format("float:E:M takes an E from 2 to {} and an M from 1 to {}, not {} and {}",
                                 kMostExponentBits, kMostBits, exponent_bits, fraction_bits));
  }
  return {kFloat, 1 + exponent_bits + fraction_bits, exponent_bits};
}

Precision Precision::parse(std::string_view name) {
  const std::vector<std::string> parts = split(name, ':');
  if (parts.size() == 2 && parts[0] == "fixed") return fixed(parse_integer(parts[1], "the B of fixed:B", 2, kMostBits));
  if (parts.size() == 3 && parts[0] == "float") {
    const std::int64_t exponent = parse_integer(parts[1], "the E of float:E:M", 2, kMostExponentBits);
    return floating(exponent, parse_integer(parts[2], "the M of float:E:M", 1, kMostBits));
  }
  std::vector<std::string> allowed{"fixed:B", "float:E:M"};
  for (const auto& [known, format] : kNamedFormats) {
    if (name == known) return format;
    allowed.emplace_back(known);
  }
  throw InputError(unknown_name_message("precision", name, allowed));
}

std::string Precision::name() const {
  if (kind == kFixed) return fmt::format("fixed:{}", bits);
  if (kind == kFloat) return fmt::format("float:{}:{}", exponent_bits, fraction_bits());
  return std::string(std::ranges::find(kNamedFormats, kind, [](const auto& each) { return each.second.kind; })->first);
}

std::unique_ptr<Network> rounded(std::shared_ptr<const Network> network, Precision precision) {
  if (precision.exponent_bits > 0) require_within(network, precision);
  return std::make_unique<AlteredNetwork>(std::move(network), [=](std::size_t, std::span<const Parameters> parts) {
    if (precision.kind == Precision::kFixed) round_to_fixed(parts, precision.bits);
    if (precision.exponent_bits > 0) round_to_float(parts, precision);
  });
}

}  // namespace beliefbench
