#include "beliefbench/model/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/text/parse.hpp"
#include "model/altered_network.hpp"
#include "numerics/wide_size.hpp"

namespace beliefbench {

namespace {

struct FloatFormat {
  const char* name;
  Precision::Kind kind;
  int bits;
  int digits;
  int least_step;  // Of the subnormal numbers, as a power of two.
  int overflow;    // The first power of two that it cannot hold.
};

constexpr std::array<FloatFormat, 4> kFloatFormats{{{"float64", Precision::kFloat64, 64, 53, -1074, 1024},
                                                    {"float32", Precision::kFloat32, 32, 24, -149, 128},
                                                    {"float16", Precision::kFloat16, 16, 11, -24, 16},
                                                    {"bfloat16", Precision::kBfloat16, 16, 8, -133, 128}}};
constexpr std::int64_t kMostFixedBits = std::int64_t{1} << 32;

const FloatFormat& format_of(Precision precision) {
  return *std::ranges::find(kFloatFormats, precision.kind, &FloatFormat::kind);
}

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
      value = std::copysign(std::ldexp(steps, std::ilogb(value) + 1 - kept), value);
      if (std::isinf(value)) throw Unsupported("a weight rounds up to 2^1024, which no double holds");
    }
  }
}

void round_to_fixed(std::span<const Parameters> parts, std::int64_t bits) {
  WideSize largest;
  for (const Parameters& part : parts) {
    for (std::size_t index = 0; index < part.values.size(); ++index) largest = std::max(largest, size_at(part, index));
  }
  const bool fits = largest.fraction <= 1 - std::exp2(static_cast<double>(1 - bits));
  const std::int64_t step = largest.exponent - (bits - 1) + (fits ? 0 : 1);
  round_all(parts, [step](std::int64_t /*exponent*/) { return step; });
}

void require_within(const AlteredNetwork& network, const FloatFormat& format) {
  if (format.kind == Precision::kFloat64 && !network.has_exponents()) return;
  const double largest = summarise_weights(network).log2_max_weight;
  if (largest < format.overflow) return;
  throw Unsupported(fmt::format("the largest weight is 2^{:.1f}, but {} holds only sizes under 2^{}", largest,
                                format.name, format.overflow));
}

}  // namespace

Precision Precision::fixed(std::int64_t bits) {
  if (bits < 2 || bits > kMostFixedBits)
    throw InputError(fmt::format("fixed:B takes from 2 to {} bits, not {}", kMostFixedBits, bits));
  return {kFixed, bits};
}

Precision Precision::parse(std::string_view name) {
  constexpr std::string_view kFixedPrefix = "fixed:";
  if (name == "exact") return {};
  if (name.starts_with(kFixedPrefix))
    return fixed(parse_integer(name.substr(kFixedPrefix.size()), "the B of fixed:B", 2, kMostFixedBits));
  std::vector<std::string> allowed{"exact", "fixed:B"};
  for (const FloatFormat& format : kFloatFormats) {
    if (name == format.name) return {format.kind, format.bits};
    allowed.emplace_back(format.name);
  }
  throw InputError(unknown_name_message("precision", name, allowed));
}

std::string Precision::name() const {
  if (kind == kFixed) return fmt::format("fixed:{}", bits);
  return kind == kExact ? "exact" : format_of(*this).name;
}

std::unique_ptr<Network> rounded(std::shared_ptr<const Network> network, Precision precision) {
  const bool is_float = precision.kind != Precision::kExact && precision.kind != Precision::kFixed;
  auto result =
      std::make_unique<AlteredNetwork>(std::move(network), [=](std::size_t, std::span<const Parameters> parts) {
        if (precision.kind == Precision::kFixed) round_to_fixed(parts, precision.bits);
        if (!is_float) return;
        const FloatFormat& format = format_of(precision);
        round_all(parts, [&](std::int64_t exponent) {
          return std::max<std::int64_t>(exponent - format.digits, format.least_step);
        });
      });
  if (is_float) require_within(*result, format_of(precision));
  return result;
}

}  // namespace beliefbench
