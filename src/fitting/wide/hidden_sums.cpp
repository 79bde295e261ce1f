#include "fitting/wide/hidden_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "beliefbench/numerics/parallel.hpp"
#include "fitting/wide/layer_slopes.hpp"
#include "fitting/wide/parts.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::fitting {
namespace {

constexpr std::size_t kTileBits = 12;
constexpr std::size_t kTileSide = 64;
constexpr std::size_t kTiltsInBatch = 96;
// A term has three factors. Each is scaled to a top of 2^300 and dropped 2^640 under that, which keeps products within
// a double's range, and loses no digit of a sum that is at most 2^570 under the product of the tops.
constexpr int kTopExponent = 300;
constexpr double kTopFactor = 0x1p300;
constexpr double kLeastFactor = 0x1p-340;
constexpr double kLeastSum = 0x1p330;
// Masses are held this much too large while two of their factors are multiplied.
constexpr double kMassScale = 0x1p600;
// In nats. Even 2^30 terms this far down add less than a rounding.
constexpr double kNegligibleNats = 58;

/// Writes e^(tilt . s) for each state s, scaled to the top, and returns the log of the largest.
double fill_tilt_factors(std::span<const double> tilt, double* table) {
  double peak = 0;
  table[0] = kTopFactor;
  for (std::size_t bit = 0, size = 1; bit < tilt.size(); ++bit, size *= 2) {
    const double ratio = std::exp(-std::min(std::abs(tilt[bit]), 450.0));
    const double on = tilt[bit] > 0 ? 1 : ratio;
    const double off = tilt[bit] > 0 ? ratio : 1;
    peak += std::max(tilt[bit], 0.0);
    for (std::size_t state = 0; state < size; ++state) {
      const double with = table[state] * on;
      const double without = table[state] * off;
      table[size + state] = with < kLeastFactor ? 0 : with;
      table[state] = without < kLeastFactor ? 0 : without;
    }
  }
  return peak;
}

std::array<double, kTileSide> tilt_sums(std::span<const double> tilt) {
  std::array<double, kTileSide> sums{};
  for (std::size_t bit = 0, size = 1; bit < tilt.size(); ++bit, size *= 2) {
    for (std::size_t state = 0; state < size; ++state) sums[size + state] = sums[state] + tilt[bit];
  }
  return sums;
}

double log_of_both(double first, double second) {
  return std::max(first, second) + std::log1p(std::exp(-std::abs(first - second)));
}

}  // namespace

/// Some tilts, on their way through the tiles.
class HiddenSums::Batch {
 public:
  explicit Batch(const HiddenSums& sums)
      : of_(sums), columns_(std::size_t{1} << sums.column_bits_), rows_(std::size_t{1} << sums.row_bits_) {}

  void load(std::span<const double> tilts, std::size_t first, std::size_t count) {
    count_ = count;
    tilts_.resize(count * of_.bits_);
    column_factors_.resize(count * columns_);
    row_factors_.resize(count * rows_);
    for (std::vector<double>* each : {&peaks_, &sums_, &logs_}) each->resize(count);
    for (std::size_t tilt = 0; tilt < count; ++tilt) {
      for (std::size_t bit = 0; bit < of_.bits_; ++bit)
        tilts_[tilt * of_.bits_ + bit] = tilts[(first + tilt) * of_.bits_ + bit] - of_.centre_[bit];
      peaks_[tilt] = fill_tilt_factors(column_tilt(tilt), &column_factors_[tilt * columns_]) +
                     fill_tilt_factors(row_tilt(tilt), &row_factors_[tilt * rows_]);
    }
  }

  /// The log of each tilt's sum over the tile.
  std::span<const double> sum(std::size_t tile) {
    checkpoint();
    row_sums_.assign(count_ * rows_, 0);
    add_matrix_product(factor_of(column_factors_.data(), count_, columns_),
                       factor_of(scaled(tile), rows_, columns_, true), row_sums_.data());
    for (std::size_t tilt = 0; tilt < count_; ++tilt) {
      const double* own = &row_sums_[tilt * rows_];
      sums_[tilt] = std::transform_reduce(own, own + rows_, &row_factors_[tilt * rows_], 0.0);
      logs_[tilt] = sums_[tilt] < kLeastSum ? list_terms(tile, tilt)
                                            : peaks_[tilt] + of_.tile_exponents_[tile] * std::numbers::ln2 +
                                                  std::log(sums_[tilt] / (kTopFactor * kTopFactor * kTopFactor));
      for (State rest = tile * of_.tile_states(); rest != 0; rest &= rest - 1)
        logs_[tilt] += tilts_[tilt * of_.bits_ + std::countr_zero(rest)];
    }
    return logs_;
  }

  /// Spreads each tilt's share over the states of these tiles, as their part in its whole sum. Adds that to `masses`
  /// by state, and to `slopes` by tilt and bit.
  void spread(std::size_t first_tile, std::size_t end_tile, const double* shares, const double* logs, double* masses,
              double* slopes) {
    column_masses_.assign(count_ * columns_, 0);
    row_masses_.assign(count_ * rows_, 0);
    for (std::size_t tile = first_tile; tile < end_tile; ++tile) {
      sum(tile);
      double* own = masses + tile * of_.tile_states();
      weighted_rows_.assign(count_ * rows_, 0);
      bool has_products = false;
      for (std::size_t tilt = 0; tilt < count_; ++tilt) {
        if (logs_[tilt] < logs[tilt] - kNegligibleNats) continue;
        const double share = shares[tilt] * std::exp(logs_[tilt] - logs[tilt]);
        for (State rest = tile * of_.tile_states(); rest != 0; rest &= rest - 1)
          slopes[tilt * of_.bits_ + std::countr_zero(rest)] += share;
        if (sums_[tilt] < kLeastSum) {
          spread_terms(tile, tilt, share, own);
          continue;
        }
        has_products = true;
        const double scale = share * (kMassScale / sums_[tilt]);
        for (std::size_t at = tilt * rows_; at < (tilt + 1) * rows_; ++at)
          weighted_rows_[at] = scale * row_factors_[at];
      }
      if (has_products) spread_products(tile, own);
    }
    for (std::size_t tilt = 0; tilt < count_; ++tilt) {
      add_bit_sums(std::span(column_masses_).subspan(tilt * columns_, columns_), slopes + tilt * of_.bits_);
      add_bit_sums(std::span(row_masses_).subspan(tilt * rows_, rows_), slopes + tilt * of_.bits_ + of_.column_bits_);
    }
  }

 private:
  const double* scaled(std::size_t tile) const { return &of_.scaled_[tile * of_.tile_states()]; }
  std::span<const double> column_tilt(std::size_t tilt) const {
    return std::span(tilts_).subspan(tilt * of_.bits_, of_.column_bits_);
  }
  std::span<const double> row_tilt(std::size_t tilt) const {
    return std::span(tilts_).subspan(tilt * of_.bits_ + of_.column_bits_, of_.row_bits_);
  }

  void spread_products(std::size_t tile, double* masses) {
    const double* terms = scaled(tile);
    for (std::size_t at = 0; at < row_masses_.size(); ++at)
      row_masses_[at] += weighted_rows_[at] * row_sums_[at] / kMassScale;
    work_.assign(count_ * columns_, 0);
    add_matrix_product(factor_of(weighted_rows_.data(), count_, rows_), factor_of(terms, rows_, columns_),
                       work_.data());
    for (std::size_t at = 0; at < work_.size(); ++at)
      column_masses_[at] += work_[at] * column_factors_[at] / kMassScale;
    work_.assign(rows_ * columns_, 0);
    add_matrix_product(factor_of(weighted_rows_.data(), count_, rows_, true),
                       factor_of(column_factors_.data(), count_, columns_), work_.data());
    for (std::size_t at = 0; at < work_.size(); ++at) masses[at] += work_[at] * terms[at] / kMassScale;
  }

  /// Leaves a tilt's terms in work_, scaled alike, and returns the log of their sum.
  double list_terms(std::size_t tile, std::size_t tilt) {
    const evaluation::ScaledSpan terms = of_.whole_.part(tile * of_.tile_states(), of_.tile_states());
    const auto by_column = tilt_sums(column_tilt(tilt));
    const auto by_row = tilt_sums(row_tilt(tilt));
    work_.resize(terms.size());
    std::array<double, kTileSide> tops{};
    tops.fill(-std::numeric_limits<double>::infinity());
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column) {
        const double log =
            terms.exponents[row * columns_ + column] * std::numbers::ln2 + by_row[row] + by_column[column];
        work_[row * columns_ + column] = log;
        tops[column] = std::max(tops[column], log);
      }
    }
    const double top = std::ranges::max(tops);
    double sum = 0;
    for (std::size_t state = 0; state < terms.size(); ++state) {
      const double log = work_[state] - top;
      work_[state] = 0;
      if (log > -kNegligibleNats) sum += work_[state] = terms.mantissas[state] * std::exp(log);
    }
    return top + std::log(sum);
  }

  void spread_terms(std::size_t tile, std::size_t tilt, double share, double* masses) {
    list_terms(tile, tilt);
    const double scale = share / std::reduce(work_.begin(), work_.end());
    for (std::size_t state = 0; state < work_.size(); ++state) {
      if (work_[state] == 0) continue;
      const double mass = scale * work_[state];
      masses[state] += mass;
      row_masses_[tilt * rows_ + state / columns_] += mass;
      column_masses_[tilt * columns_ + state % columns_] += mass;
    }
  }

  const HiddenSums& of_;
  std::size_t columns_;
  std::size_t rows_;
  std::size_t count_ = 0;
  /// All by tilt. The tilts are less the centre.
  std::vector<double> tilts_, peaks_, column_factors_, row_factors_, column_masses_, row_masses_;
  /// By tilt, for the tile at hand.
  std::vector<double> row_sums_, sums_, logs_, weighted_rows_;
  std::vector<double> work_;
};

/// Tasks, each for a group of tiles and a part of the tilts. Few tiles leave more parts.
struct HiddenSums::Split {
  Split(const HiddenSums& sums, std::size_t count)
      : groups(std::min(sums.tiles(), kMostParts)),
        parts(std::min(block_count(count, kTiltsInBatch), kMostParts / groups)),
        tiles(sums.tiles() / groups) {}

  /// Calls take(batch, its first tilt, group, part) for every batch and group.
  template <class Take>
  void run(const HiddenSums& sums, std::span<const double> tilts, std::size_t count, Take take) const {
    parallel_for(groups * parts, [&](std::size_t task) {
      const std::size_t part = task / groups;
      const std::size_t end = count * (part + 1) / parts;
      Batch batch(sums);
      for (std::size_t first = count * part / parts; first < end; first += kTiltsInBatch) {
        batch.load(tilts, first, std::min(kTiltsInBatch, end - first));
        take(batch, first, task % groups, part);
      }
    });
  }

  std::size_t groups;
  std::size_t parts;
  std::size_t tiles;  ///< In a group.
};

HiddenSums::HiddenSums(std::size_t bits)
    : bits_(bits),
      column_bits_((std::min(bits, kTileBits) + 1) / 2),
      row_bits_(std::min(bits, kTileBits) / 2),
      terms_(std::size_t{1} << bits),
      scaled_(std::size_t{1} << bits),
      tile_exponents_(scaled_.size() / tile_states()) {}

void HiddenSums::set(const Layer& layer, int power, std::span<const double> centre) {
  layer_ = layer;
  centre_.assign(centre.begin(), centre.end());
  const evaluation::StateWeights& weights =
      weights_.emplace(layer, std::vector<long double>(centre.begin(), centre.end()), power);
  const std::size_t states = weights.block_states();
  parallel_for(weights.blocks(), [&](std::size_t block) {
    weights.fill(block, whole_.part(block * states, states));
    for (std::size_t first = block * states; first < (block + 1) * states; first += tile_states())
      tile_exponents_[first / tile_states()] =
          scale_to(whole_.part(first, tile_states()), kTopExponent, &scaled_[first]);
  });
}

std::vector<double> HiddenSums::logs(std::span<const double> tilts, std::size_t count) const {
  const Split split(*this, count);
  std::vector<double> logs(split.groups * count);
  split.run(*this, tilts, count, [&](Batch& batch, std::size_t first, std::size_t group, std::size_t) {
    double* own = &logs[group * count + first];
    std::ranges::copy(batch.sum(group * split.tiles), own);
    for (std::size_t tile = 1; tile < split.tiles; ++tile) {
      const std::span<const double> more = batch.sum(group * split.tiles + tile);
      std::transform(more.begin(), more.end(), own, own, log_of_both);
    }
  });
  for (std::size_t at = count; at < logs.size(); ++at) logs[at % count] = log_of_both(logs[at % count], logs[at]);
  logs.resize(count);
  return logs;
}

void HiddenSums::differentiate(std::span<double> tilts, std::span<const double> shares, std::span<const double> logs,
                               std::span<double> gradient) {
  const Split split(*this, shares.size());
  const std::size_t states = std::max(scaled_.size(), weights_->tables().lows() * weights_->tables().rows());
  masses_.resize(split.parts * states);
  std::vector<double> slopes(split.groups * tilts.size());
  const std::size_t stretch = std::min(states, weights_->block_states() * 4);
  parallel_blocks(masses_.size(), stretch,
                  [&](std::size_t begin, std::size_t end) { std::fill_n(&masses_[begin], end - begin, 0.0); });
  split.run(*this, tilts, shares.size(), [&](Batch& batch, std::size_t first, std::size_t group, std::size_t part) {
    batch.spread(group * split.tiles, (group + 1) * split.tiles, &shares[first], &logs[first], &masses_[part * states],
                 slopes.data() + group * tilts.size() + first * bits_);
  });
  std::ranges::fill(tilts, 0);
  add_parts(slopes, tilts);

  const std::span<double> masses = std::span(masses_).first(states);
  add_parts(std::span(masses_).subspan(states), masses);
  // Together these are under a rounding, and rows without mass cost nothing.
  const double least = 0x1p-53 / static_cast<double>(states);
  parallel_blocks(states, stretch, [&](std::size_t begin, std::size_t end) {
    for (double& mass : masses.subspan(begin, end - begin)) mass = mass < least ? 0 : mass;
  });
  add_layer_slopes(layer_, *weights_, masses, gradient);
}

double HiddenSums::bytes(std::size_t bits, double tilts) {
  const double states = std::exp2(static_cast<double>(bits));
  const double groups = std::clamp<double>(states / (kTileSide * kTileSide), 1, kMostParts);
  return sizeof(double) * (4 * states + groups * tilts * static_cast<double>(bits + 1)) + 1e6 * (1 + thread_count());
}

}  // namespace beliefbench::fitting
