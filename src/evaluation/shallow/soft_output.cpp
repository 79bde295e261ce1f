#include "evaluation/shallow/soft_output.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/error_ledger.hpp"
#include "evaluation/shallow/phases.hpp"

namespace beliefbench::evaluation {
namespace {

// Past this node, and this far inside the span, the rule is off by less than 1e-16 in all.
constexpr double kLastNode = 12.5;
constexpr double kSpanMargin = 40;
constexpr double kQuadratureError = 1e-16;
constexpr double kWidestReach = 1e5;
constexpr std::size_t kTermsPerBlock = 1 << 13;

struct SumRange {
  double reach;  // The sum of |weight| * bit exceeds this...
  double tail;   // ...with at most this probability.
};

SumRange range_of_sum(std::span<const SoftTerm> terms, double tail) {
  double total = 0;
  double largest = 0;
  for (const SoftTerm& term : terms) {
    total += std::abs(term.weight);
    largest = std::max(largest, std::abs(term.weight));
  }
  SumRange best{total * (1 + 1e-6), 0};
  double tail_at_widest = 1;
  if (largest == 0) return best;
  // Chernoff's bound, at slopes that halve from 8 / largest.
  std::array<double, 7> log_means{};
  const auto slope_of = [&](std::size_t index) { return std::ldexp(8, -static_cast<int>(index)) / largest; };
  parallel_for(log_means.size(), [&](std::size_t index) {
    const double slope = slope_of(index);
    double sum = 0;
    for (const SoftTerm& term : terms) sum += std::log1p(term.odds.on * std::expm1(slope * std::abs(term.weight)));
    log_means[index] = sum * (1 + 1e-6);
  });
  for (std::size_t index = 0; index < log_means.size(); ++index) {
    const double slope = slope_of(index);
    const double log_mean = log_means[index];
    if (const double reach = (log_mean - std::log(tail)) / slope; reach < best.reach) best = {reach, tail};
    tail_at_widest = std::min(tail_at_widest, std::exp(log_mean - slope * kWidestReach));
  }
  return best.reach <= kWidestReach ? best : SumRange{kWidestReach, tail_at_widest};
}

double node_weight(const Nodes& nodes, std::size_t index) {
  return nodes.step / std::sinh(std::numbers::pi * (static_cast<double>(nodes.first + index) + 0.5) * nodes.step);
}

void multiply_by_terms(const Nodes& nodes, std::span<const SoftTerm> terms, NodeValues& values) {
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    if (term->weight != 0) multiply_by_unit(nodes, term->odds.off, term->odds.on, term->weight, values);
  }
}

// For each block of terms, the node weights times the characteristic function of all the blocks after it.
std::vector<NodeValues> values_after_blocks(const Nodes& nodes, std::span<const SoftTerm> terms) {
  std::vector<NodeValues> values(std::max<std::size_t>(block_count(terms.size(), kTermsPerBlock), 1));
  for (std::size_t index = 0; index < nodes.count; ++index) values.back().real[index] = node_weight(nodes, index);
  parallel_for(values.size() - 1, [&](std::size_t block) {
    const std::span<const SoftTerm> rest = terms.subspan((block + 1) * kTermsPerBlock);
    values[block].real.fill(1);
    multiply_by_terms(nodes, rest.first(std::min(rest.size(), kTermsPerBlock)), values[block]);
  });
  for (std::size_t block = values.size() - 1; block-- > 0;) {
    auto& [real, imaginary] = values[block];
    const NodeValues& later = values[block + 1];
    for (std::size_t index = 0; index < nodes.count; ++index) {
      const double before = real[index];
      real[index] = before * later.real[index] - imaginary[index] * later.imaginary[index];
      imaginary[index] = before * later.imaginary[index] + imaginary[index] * later.real[index];
    }
  }
  return values;
}

// The queries whose first term lies in each block, by falling first term, so that the characteristic function only
// ever gains terms.
using QueryBlocks = std::vector<std::vector<std::size_t>>;

QueryBlocks order_queries(std::span<const SoftQuery> queries, std::size_t terms) {
  QueryBlocks blocks(std::max<std::size_t>(block_count(terms, kTermsPerBlock), 1));
  for (std::size_t query = 0; query < queries.size(); ++query)
    blocks[std::min(queries[query].first_term / kTermsPerBlock, blocks.size() - 1)].push_back(query);
  parallel_for(blocks.size(), [&](std::size_t block) {
    std::ranges::sort(blocks[block], std::greater(), [&](std::size_t query) { return queries[query].first_term; });
  });
  return blocks;
}

void integrate_run(const Nodes& nodes, std::span<const SoftTerm> terms, std::span<const SoftQuery> queries,
                   const QueryBlocks& blocks, std::vector<double>& integrals) {
  std::vector<NodeValues> values = values_after_blocks(nodes, terms);
  integrals.resize(queries.size());
  parallel_for(blocks.size(), [&](std::size_t block) {
    std::size_t end = std::min(terms.size(), (block + 1) * kTermsPerBlock);
    for (const std::size_t query : blocks[block]) {
      const std::size_t first = queries[query].first_term;
      multiply_by_terms(nodes, terms.subspan(first, end - first), values[block]);
      end = first;
      integrals[query] = sum_of_shifted_sines(nodes, queries[query].shift, values[block]);
    }
  });
}

// Every node's value is its weight times numbers of size at most 1. An error in an angle t x weighs
// step * t / sinh(pi t), whose sum is under 1/2.
double integration_rounding(std::span<const SoftTerm> terms, double odds_error, double largest_shift, double step,
                            std::size_t runs) {
  double weights = 0;
  for (std::size_t index = 0; index < runs * NodeValues::kCount; ++index) weights += node_weight({step, 0, 0}, index);
  // The node weights are within 3 roundings of their argument, which is at most 40 where they matter.
  double roundings = kPhaseRoundings + NodeValues::kCount + static_cast<double>(runs) + 122 + 2 * kLibraryRoundings;
  // Joining two blocks of terms is one more complex product.
  roundings += 6 * static_cast<double>(block_count(terms.size(), kTermsPerBlock));
  double angles = largest_shift;
  for (const SoftTerm& term : terms) {
    // Making off + on * phase and multiplying by it, for numbers of size at most 1; and the error of the phase.
    roundings += 6 + term.odds.on * kPhaseRoundings;
    angles += term.odds.on * std::abs(term.weight);
  }
  return weights * (roundings * kRounding + static_cast<double>(terms.size()) * odds_error) + 2 * angles * kRounding;
}

}  // namespace

SoftMeans soft_means(std::span<const SoftTerm> terms, std::span<const SoftQuery> queries, double odds_error,
                     double tail) {
  SoftMeans result{std::vector<double>(queries.size(), 0.5), 0};
  double largest_shift = 0;
  for (const SoftQuery& query : queries) largest_shift = std::max(largest_shift, std::abs(query.shift));
  if (largest_shift > kWidestReach) {
    result.error = 0.5;
    return result;
  }
  const SumRange range = range_of_sum(terms, tail);
  const double step = 2 * std::numbers::pi / (largest_shift + range.reach + kSpanMargin);
  const auto node_count = static_cast<std::size_t>(kLastNode / step) + 2;
  const std::size_t run_length = std::min(NodeValues::kCount, std::bit_ceil(node_count));
  const std::size_t runs = block_count(node_count, run_length);

  const QueryBlocks blocks = order_queries(queries, terms.size());
  // Threads share the blocks of one run where there are many, and otherwise several runs.
  const std::size_t runs_at_once = blocks.size() >= 8 ? 1 : 8;
  std::vector<std::vector<double>> integrals(runs_at_once);
  for (std::size_t first = 0; first < runs; first += runs_at_once) {
    const std::size_t count = std::min(runs_at_once, runs - first);
    parallel_for(count, [&](std::size_t run) {
      integrate_run({step, (first + run) * run_length, run_length}, terms, queries, blocks, integrals[run]);
    });
    for (const std::vector<double>& part : std::span(integrals).first(count)) {
      for (std::size_t query = 0; query < queries.size(); ++query) result.means[query] += part[query];
    }
  }
  for (double& mean : result.means) mean = std::clamp(mean, 0.0, 1.0);
  // Outside the span the rule still gives a number between -1/2 and 3/2.
  result.error = kQuadratureError + 2 * range.tail + integration_rounding(terms, odds_error, largest_shift, step, runs);
  return result;
}

}  // namespace beliefbench::evaluation
