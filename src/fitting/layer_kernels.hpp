#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "fitting/split_logits.hpp"

namespace beliefbench::fitting {

inline constexpr int kStripBits = 5;
inline constexpr std::size_t kStripLanes = std::size_t{1} << kStripBits;

/// One number for each of 32 consecutive states above a layer: few enough to stay in SIMD registers.
struct alignas(64) Strip {
  double lanes[kStripLanes];
};

struct StripOdds {
  Strip off;
  Strip on;
};

/// The pattern of a sparse matrix: row r has the columns from columns[starts[r]] up to columns[starts[r + 1]].
struct SparsePattern {
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> columns;
};

/// Scales the odds so that they sum to 1 in each lane.
void normalise_odds(const ScaledOdds& odds, StripOdds& result);

/// Fills table[s], for each state s of the units, with table[0] times the probability of s.
void expand_products(std::span<const StripOdds> units, Strip* table);

/// For each entry (r, c) in turn, adds the inner product of rows[r] and columns[c] to the next of `sums`.
void add_inner_products(const SparsePattern& pattern, const Strip* rows, const Strip* columns, double* sums);

/// Sets flows[r] to rows[r] times the sum, over the entries (r, c), of the entry's weight times columns[c].
void gather_flows(const SparsePattern& pattern, const double* weights, const Strip* rows, const Strip* columns,
                  Strip* flows);

/// The reverse of expand_products(): sums the flows into flows[0], and adds the derivative by each unit's logit to its
/// strip of `slopes`.
void fold_flows(std::span<const StripOdds> units, Strip* flows, Strip* slopes);

/// Adds a strip to 32 numbers, and returns its sum.
double add_strip(const Strip& strip, double* sums);

}  // namespace beliefbench::fitting
