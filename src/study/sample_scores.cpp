#include "study/sample_scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <string_view>

#include "numerics/accurate_sum.hpp"
#include "numerics/checkpoint.hpp"
#include "numerics/hash.hpp"

namespace beliefbench {

double mean_over(const Samples& samples, std::span<const double> logs) {
  const double total = accurate_sum(samples.counts);
  std::vector<double> terms;
  for (std::size_t row = 0; row < logs.size(); ++row) {
    if (samples.counts[row] == 0) continue;
    if (std::isinf(logs[row])) return logs[row];
    terms.push_back(samples.counts[row] / total * logs[row]);
  }
  return accurate_sum(terms);
}

std::vector<double> in_row_order(const Samples& samples, std::span<const double> logs) {
  std::vector<double> ordered(samples.row_patterns.size());
  std::ranges::transform(samples.row_patterns, ordered.begin(), [&](std::int64_t pattern) {
    return pattern < 0 ? std::numeric_limits<double>::quiet_NaN() : logs[pattern];
  });
  return ordered;
}

Distance distance_on(const Samples& samples, std::span<const double> logs) {
  const double total = accurate_sum(samples.counts);
  std::vector<double> excesses(logs.size());
  std::vector<double> log_ratios(logs.size());
  for (std::size_t row = 0; row < logs.size(); ++row) {
    excesses[row] = std::max(samples.counts[row] / total - std::exp(logs[row]), 0.0);
    log_ratios[row] = std::log(samples.counts[row]) - std::log(total) - logs[row];
  }
  const double tv = std::min(accurate_sum(excesses), 1.0);
  return {tv, tv, std::max(mean_over(samples, log_ratios), 0.0), std::numeric_limits<double>::quiet_NaN()};
}

// Each probability is off by at most this share of itself, and they sum to at most 1. The rest covers rounding.
double distance_bound(double log_error_bound) {
  return std::min(std::expm1(log_error_bound) + 16 * std::numeric_limits<double>::epsilon(), 1.0);
}

std::string samples_hash(const Samples& samples) {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < samples.counts.size(); ++row) {
    const std::string_view bits(samples.packed.data() + row * samples.row_bytes(), samples.row_bytes());
    if (samples.counts[row] > 0)
      sum += Hasher().add(bits).add(std::bit_cast<std::uint64_t>(samples.counts[row])).value();
  }
  return fmt::format("{:016x}", Hasher().add(samples.k).add(samples.n()).add(sum).value());
}

std::string target_hash_of(const Samples& samples) {
  // This takes a step for each state, though no memory.
  constexpr int kMostHashedBits = 27;
  if (samples.k > 0 || samples.n() > kMostHashedBits) return samples_hash(samples);
  std::map<State, double> counts;
  for (std::size_t row = 0; row < samples.counts.size(); ++row) counts[samples.state(row)] = samples.counts[row];
  const double total = accurate_sum(samples.counts);
  Hasher hasher;
  hasher.add(samples.k).add(samples.n());
  constexpr std::uint64_t kZero = 0;
  State next = 0;
  for (const auto& [state, count] : counts) {
    checkpoint();
    for (; next++ < state;) hasher.add(kZero);
    hasher.add(std::bit_cast<std::uint64_t>(count / total));
  }
  for (; next < state_count(samples.n()); ++next) hasher.add(kZero);
  return fmt::format("{:016x}", hasher.value());
}

}  // namespace beliefbench
