#include "evaluation/wide/tilted_sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numbers>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/wide/scaled.hpp"
#include "evaluation/wide/state_weights.hpp"
#include "numerics/checkpoint.hpp"
#include "numerics/matrix_product.hpp"

namespace beliefbench::evaluation {
namespace {

// The states are taken in waves, so that memory does not grow with their number.
constexpr std::size_t kWaveBits = 20;
constexpr std::size_t kInnerBits = 10;
constexpr std::size_t kTiltsInBatch = 256;
constexpr double kFactorTop = 490;
constexpr double kLeastGoodSum = 0x1p82;
constexpr double kSecondsPerTerm = 7e-11;

// The weights of consecutive states, as a matrix with a row for each state of the high bits.
struct Wave {
  Wave(std::size_t bits, std::size_t low_bits)
      : inner_bits(low_bits),
        inner(std::size_t{1} << low_bits),
        rows(std::size_t{1} << (bits - low_bits)),
        space(inner * rows),
        weights(space.span()),
        matrix(inner * rows),
        tops(rows) {}

  std::size_t inner_bits;
  std::size_t inner;
  std::size_t rows;
  State first = 0;
  ScaledArray space;
  ScaledSpan weights;
  std::vector<double> matrix;
  std::vector<double> tops;
};

void fill_wave(const StateWeights& weights, std::span<const long double> prior, Wave& wave, Progress& progress) {
  parallel_blocks(wave.weights.size(), weights.block_states(), [&](std::size_t begin, std::size_t end) {
    weights.fill((wave.first + begin) / weights.block_states(), wave.weights.part(begin, end - begin));
    for (std::size_t state = begin; state < end && !prior.empty(); ++state)
      wave.weights.multiply(state, Scaled::exp(prior[wave.first + state]));
    for (std::size_t state = begin; state < end; state += wave.inner)
      wave.tops[state / wave.inner] = scale_to(wave.weights.part(state, wave.inner), kFactorTop, &wave.matrix[state]);
    progress.advance(weights.block_seconds());
  });
}

// Adds one wave to the totals of some tilts.
class TiltBatch {
 public:
  TiltBatch(const Wave& wave, std::size_t bits)
      : wave_(wave), factors_(bits), low_(wave.inner), high_(wave.rows), terms_(wave.inner) {}

  void add(std::span<const long double> tilts, std::span<LogSum> totals) {
    const std::size_t bits = factors_.size();
    lows_.resize(totals.size() * wave_.inner);
    std::vector<double> tops(totals.size());
    for (std::size_t index = 0; index < totals.size(); ++index) {
      std::ranges::transform(tilts.subspan(index * bits, wave_.inner_bits), factors_.begin(), Scaled::exp);
      fill_products(factors_, {}, low_.span());
      tops[index] = scale_to(low_.span(), kFactorTop, &lows_[index * wave_.inner]);
    }
    sums_.assign(totals.size() * wave_.rows, 0);
    const auto inner = static_cast<std::ptrdiff_t>(wave_.inner);
    add_matrix_product({lows_.data(), std::ssize(totals), inner},
                       {wave_.matrix.data(), static_cast<std::ptrdiff_t>(wave_.rows), inner, true}, sums_.data());
    for (std::size_t index = 0; index < totals.size(); ++index)
      add_rows(tilts.subspan(index * bits, bits), tops[index], &sums_[index * wave_.rows], totals[index]);
  }

 private:
  void add_rows(std::span<const long double> tilt, double low_top, const double* sums, LogSum& total) {
    long double of_wave = 0;
    for (std::size_t bit = 0; bit < tilt.size(); ++bit) of_wave += ((wave_.first >> bit) & 1U) != 0 ? tilt[bit] : 0;
    std::ranges::transform(tilt, factors_.begin(), Scaled::exp);
    const ScaledSpan high = high_.span();
    fill_products(std::span(factors_).subspan(wave_.inner_bits), Scaled::exp(of_wave), high);
    doubtful_.clear();
    for (std::size_t row = 0; row < wave_.rows; ++row) {
      const double scale = wave_.tops[row] + low_top - 2 * kFactorTop;
      if (sums[row] >= kLeastGoodSum) {
        const auto bits = std::bit_cast<std::uint64_t>(sums[row]);
        const auto exponent = static_cast<std::int64_t>(bits >> 52U) - 1023;
        high.multiply(row, {std::bit_cast<double>(bits - (static_cast<std::uint64_t>(exponent) << 52U)),
                            scale + static_cast<double>(exponent)});
      } else {
        // 83 bits for the sum, and at most 17 for the high bits' mantissa.
        doubtful_.push_back({high.exponents[row] + scale + 100, row, {high.mantissas[row], high.exponents[row]}});
        high.exponents[row] = -1e307;
      }
    }
    if (doubtful_.size() < wave_.rows) total.add(log_sum(high));
    if (!doubtful_.empty()) add_doubtful_rows(total);
  }

  void add_doubtful_rows(LogSum& total) {
    checkpoint();
    const ScaledSpan low = low_.span();
    const ScaledSpan terms = terms_.span();
    fill_products(factors_, {}, low);
    for (const Doubtful& each : doubtful_) {
      if (!total.matters(each.most_bits * std::numbers::ln2_v<long double>)) continue;
      const ScaledSpan row = wave_.weights.part(each.row * wave_.inner, wave_.inner);
      for (std::size_t at = 0; at < row.size(); ++at)
        terms.mantissas[at] = row.mantissas[at] * low.mantissas[at] * each.high.mantissa;
      for (std::size_t at = 0; at < row.size(); ++at)
        terms.exponents[at] = row.exponents[at] + low.exponents[at] + each.high.exponent;
      total.add(log_sum(terms));
    }
  }

  struct Doubtful {
    double most_bits;
    std::size_t row;
    Scaled high;
  };

  const Wave& wave_;
  std::vector<Scaled> factors_;
  ScaledArray low_;
  ScaledArray high_;
  ScaledArray terms_;
  std::vector<Doubtful> doubtful_;
  std::vector<double> lows_;
  std::vector<double> sums_;
};

// Takes the tilts' mean out of them, and returns it.
std::vector<long double> centre_tilts(std::span<long double> tilts, std::size_t bits, std::size_t count) {
  std::vector<long double> mean(bits);
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t bit = 0; bit < bits; ++bit) mean[bit] += tilts[index * bits + bit] / count;
  }
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t bit = 0; bit < bits; ++bit) tilts[index * bits + bit] -= mean[bit];
  }
  return mean;
}

double largest_tilt(std::span<const long double> tilts, std::size_t bits) {
  double largest = 0;
  for (std::size_t first = 0; first < tilts.size(); first += bits) {
    double size = 0;
    for (const long double part : tilts.subspan(first, bits)) size += std::abs(static_cast<double>(part));
    largest = std::max(largest, size);
  }
  return largest;
}

}  // namespace

Logs tilted_sums(const Layer& layer, int power, std::span<const long double> prior, std::vector<long double> tilts,
                 std::size_t count, Progress& progress) {
  if (count == 0) return {};
  const std::size_t bits = layer.inputs;
  const StateWeights weights(layer, centre_tilts(tilts, bits, count), power);
  const std::size_t wave_bits = std::min(bits, kWaveBits);
  Wave wave(wave_bits, std::min({kInnerBits, wave_bits, wave_bits / 2 + 2}));
  std::vector<LogSum> totals(count);
  std::vector<std::unique_ptr<TiltBatch>> batches(kMaxThreads);
  for (; wave.first >> bits == 0; wave.first += wave.weights.size()) {
    fill_wave(weights, prior, wave, progress);
    parallel_blocks(count, kTiltsInBatch, [&](std::size_t begin, std::size_t end) {
      std::unique_ptr<TiltBatch>& batch = batches[thread_index()];
      if (!batch) batch = std::make_unique<TiltBatch>(wave, bits);
      batch->add(std::span(tilts).subspan(begin * bits, (end - begin) * bits),
                 std::span(totals).subspan(begin, end - begin));
      progress.advance(kSecondsPerTerm * static_cast<double>((end - begin) * wave.weights.size()));
    });
  }
  Logs result;
  for (const LogSum& total : totals) result.values.push_back(total.log());
  // A term has 8 roundings for each bit of its tilt and for its prior, and then those of the matrix product.
  const auto m = static_cast<double>(bits);
  result.absolute = weights.error() + (8 * m + 24 + static_cast<double>(wave.inner)) * kRounding + kLogSumError +
                    LogSum::error(2 * std::exp2(m - static_cast<double>(wave.inner_bits))) +
                    (2 * m + 16) * wide_error(weights.size() + largest_tilt(tilts, bits) + 1000);
  return result;
}

EvaluationCost tilted_sums_cost(std::size_t inputs, std::size_t units, double count) {
  const auto m = static_cast<double>(inputs);
  const double wave = std::exp2(std::min<double>(m, kWaveBits));
  const EvaluationCost weights = StateWeights::cost(inputs, units);
  return {weights.seconds + count * (kSecondsPerTerm * std::exp2(m) + 4e-8 * m),
          weights.bytes + 24 * wave + count * (16 * m + 64) + 48 * kTiltsInBatch * std::sqrt(wave) * thread_count()};
}

}  // namespace beliefbench::evaluation
