#include "evaluation/shallow/branches.hpp"

#include <array>
#include <atomic>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/outcomes.hpp"
#include "evaluation/shallow/column_cache.hpp"
#include "evaluation/shallow/soft_output.hpp"
#include "numerics/checkpoint.hpp"
#include "numerics/exact_sum.hpp"

namespace beliefbench::evaluation {
namespace {

// What the work at the end of a branch costs, counted in branches.
constexpr double kBranchesPerOutcome = 0.02;
constexpr double kBranchesPerTerm = 0.05;

using PerOutput = std::array<double, kMaxKernelBits>;

// The outputs whose value exceeds `limit`, found two at a time. A bit past the last output may be set.
State outputs_above(const PerOutput& values, double limit, std::size_t outputs) {
  static_assert(kMaxKernelBits % 2 == 0);
  using Values = double __attribute__((vector_size(16)));
  using Masks = decltype(Values{} > Values{});
  Masks above{};
  Masks masks{1, 2};
  for (std::size_t unit = 0; unit < outputs; unit += 2, masks <<= 2)
    above |= (Values{values[unit], values[unit + 1]} > limit) & masks;
  return static_cast<State>(above[0] | above[1]);
}

// The part of each logit from the units that are on so far, and a bound on its rounding, both in units of the power of
// two that belongs to the branch's position. Margins can be far smaller than any rounding of the weights, so the bound
// grows only when an addition really is inexact. Settled outputs are worked on too, and never read: that keeps the
// loops free of branches, so that they are vectorised.
struct PartialLogits {
  PerOutput sums;
  PerOutput errors;
};

struct Branch {
  std::size_t position;  // The next unit to decide.
  std::size_t units_on;  // The length of its path.
  double probability;
  State open;     // The outputs that are not settled.
  State settled;  // The values of those that are.
  long double soft_logit;
  PartialLogits logits;
};

double soft_weight(const Layer& output, std::size_t soft_output, const LiveUnit& unit) {
  return times_power_of_two(output.row(soft_output)[unit.index], output.exponent(soft_output, unit.index));
}

// What all the blocks of one input share.
struct Search {
  const Layer& output;
  std::span<const LiveUnit> units;
  const BranchSettings& settings;
  // For each position, the most that the units from there on and the bias can add, plus what it takes to saturate.
  std::vector<WideSize> undoable;
  std::atomic<std::int64_t> branches_left;
};

// What the branches of one block came to.
struct Findings {
  std::vector<std::pair<State, double>> outcomes;
  std::vector<SoftQuery> soft_queries;
  std::vector<std::pair<State, double>> soft_leaves;
  double dropped = 0;
  double leaves = 0;
  bool saturated_any = false;
};

// Follows the branches whose first unit that is on lies in one block of positions. Before that unit a branch has no
// logit, so all that it takes from the earlier blocks is the probability that their units are all off.
class BranchSearch {
 public:
  // It adds its outcomes to `row` if it has one to itself, and otherwise lists them.
  BranchSearch(Search& search, std::size_t first, std::size_t end, std::span<double> row)
      : output_(search.output),
        units_(search.units),
        settings_(search.settings),
        undoable_(search.undoable),
        branches_left_(search.branches_left),
        first_(first),
        end_(end),
        row_(row),
        columns_(output_, units_, undoable_),
        cut_(settings_.allowance / (64 * static_cast<double>(units_.size() + 1))),
        most_pruned_(settings_.allowance / 4 *
                     (units_.empty() ? 1 : static_cast<double>(end - first) / static_cast<double>(units_.size()))) {}

  Findings run(double probability) {
    Branch root{first_, 0, probability, state_count(static_cast<int>(output_.units)) - 1, 0, 0, {}};
    if (settings_.soft_output) {
      root.open ^= soft_mask();
      root.soft_logit = output_.biases[*settings_.soft_output];
    }
    waiting_.push_back(root);
    for (; !waiting_.empty() && (branches_ < kBranchesBookedAtOnce || book_branches()); ++branches_) advance();
    book_branches();
    found_.dropped += pruned_;
    return std::move(found_);
  }

 private:
  static constexpr double kBranchesBookedAtOnce = 256;

  bool book_branches() {
    checkpoint();
    return (branches_left_ -= static_cast<std::int64_t>(std::exchange(branches_, 0))) >= 0;
  }

  State soft_mask() const { return unit_mask(static_cast<int>(*settings_.soft_output)); }

  bool prune(double probability) {
    if (probability > cut_ || pruned_ + probability > most_pruned_) return false;
    pruned_ += probability;
    return true;
  }

  // Decides one unit of the newest branch: it goes on with the unit off, under a new one with the unit on.
  void advance() {
    Branch& branch = waiting_.back();
    path_.resize(branch.units_on);
    if (branch.open == 0 || branch.position == units_.size()) {
      finish(branch);
      waiting_.pop_back();
      return;
    }
    if (branch.units_on == 0 && branch.position == end_) return waiting_.pop_back();
    const std::size_t position = branch.position++;
    const UnitOdds odds = units_[position].odds;
    const double if_on = branch.probability * odds.on;
    branch.probability *= odds.off;
    // The later blocks go on from the branch with no unit on, so it is never pruned.
    const bool keep_off = branch.units_on == 0 || !prune(branch.probability);
    const bool keep_on = !prune(if_on);
    if (keep_off && keep_on) waiting_.push_back(branch);
    if (keep_off) settle(waiting_[waiting_.size() - (keep_on ? 2 : 1)]);
    if (keep_on) {
      waiting_.back().probability = if_on;
      turn_on(waiting_.back(), position);
      settle(waiting_.back());
    }
    if (!keep_off && !keep_on) waiting_.pop_back();
  }

  void turn_on(Branch& branch, std::size_t position) {
    const double* const terms = columns_.at(position);
    path_.push_back(units_[position].index);
    ++branch.units_on;
    if (settings_.soft_output) branch.soft_logit += soft_weight(output_, *settings_.soft_output, units_[position]);
    auto& [sums, errors] = branch.logits;
    for (std::size_t unit = 0; unit < output_.units; ++unit) {
      const double term = terms[unit];
      const double underflow = std::abs(term) == ColumnCache::kLeastTerm ? ColumnCache::kLeastTerm : 0;
      const double sum = sums[unit] + term;
      const double taken = sum - sums[unit];
      const double lost = std::abs((sums[unit] - (sum - taken)) + (term - taken));
      sums[unit] = sum;
      errors[unit] = (errors[unit] + lost + underflow) * (1 + 0x1p-50);
    }
  }

  // Brings the logits to the scale of the branch's new position, and settles those that are out of reach.
  void settle(Branch& branch) {
    if (branch.units_on == 0) return;
    const WideSize& undoable = undoable_[branch.position];
    auto& [sums, errors] = branch.logits;
    const std::size_t outputs = output_.units;
    PerOutput margins{};
    for (std::size_t unit = 0; unit < outputs; ++unit)
      margins[unit] = (std::abs(sums[unit]) - errors[unit]) * (1 - 0x1p-50);
    // The scales fall, so the margins only rise, which is exact. Three steps take any double but 0 to infinity.
    constexpr std::int64_t kStep = 1023;
    for (std::int64_t shift = std::min(undoable_[branch.position - 1].exponent - undoable.exponent, 3 * kStep);
         shift > 0; shift -= kStep) {
      const double scale = times_power_of_two(1, std::min(shift, kStep));
      for (std::size_t unit = 0; unit < outputs; ++unit) {
        margins[unit] *= scale;
        sums[unit] *= scale;
        errors[unit] *= scale;
      }
    }
    const State out_of_reach = branch.open & outputs_above(margins, undoable.fraction, outputs);
    branch.open ^= out_of_reach;
    branch.settled |= out_of_reach & outputs_above(sums, 0, outputs);
    found_.saturated_any = found_.saturated_any || out_of_reach != 0;
  }

  void finish(const Branch& branch) {
    ++found_.leaves;
    if (settings_.soft_output && branch.position < units_.size()) {
      found_.soft_queries.push_back({branch.position, static_cast<double>(branch.soft_logit)});
      found_.soft_leaves.emplace_back(branch.settled, branch.probability);
      return;
    }
    toggles_.clear();
    for (State rest = branch.open | (settings_.soft_output ? soft_mask() : 0); rest != 0; rest &= rest - 1) {
      const int unit = std::countr_zero(rest);
      sum_.add(output_.biases[unit]);
      for (const std::size_t index : path_) sum_.add(output_.row(unit)[index], output_.exponent(unit, index));
      branches_ += kBranchesPerTerm * static_cast<double>(path_.size() + 1);
      toggles_.push_back({unit_mask(unit), precise_odds(sum_.take())});
    }
    found_.dropped += for_each_outcome(toggles_, branch.settled, branch.probability,
                                       branch.probability * settings_.allowance / 8, [&](State x, double mass) {
                                         if (row_.empty()) {
                                           found_.outcomes.emplace_back(x, mass);
                                         } else {
                                           row_[x] += mass;
                                         }
                                         branches_ += kBranchesPerOutcome;
                                       });
  }

  const Layer& output_;
  std::span<const LiveUnit> units_;
  const BranchSettings& settings_;
  const std::vector<WideSize>& undoable_;
  std::atomic<std::int64_t>& branches_left_;
  std::size_t first_;
  std::size_t end_;
  std::span<double> row_;
  ColumnCache columns_;
  double cut_;
  double most_pruned_;
  std::vector<Branch> waiting_;
  std::vector<std::size_t> path_;  // The hidden units that are on in the newest branch.
  std::vector<Toggle> toggles_;
  ExactSum sum_;
  Findings found_;
  double pruned_ = 0;
  double branches_ = 0;
};

std::vector<WideSize> undoable_sizes(const Layer& output, std::span<const LiveUnit> units, double allowance) {
  // An output whose logit is past this is wrong so rarely that all of them together cost a quarter of the allowance.
  const double saturation = std::log(8 * static_cast<double>(output.units) / allowance);
  double largest_bias = 0;
  for (const double bias : output.biases) largest_bias = std::max(largest_bias, std::abs(bias));
  std::vector<WideSize> undoable(units.size() + 1);
  undoable.back() = WideSize::of(largest_bias).plus_rounded_up(WideSize::of(saturation));
  for (std::size_t position = units.size(); position-- > 0;)
    undoable[position] = undoable[position + 1].plus_rounded_up(units[position].reach);
  return undoable;
}

// Returns the error that it adds, which is not relative.
double finish_soft_leaves(const Search& search, std::size_t soft_output, const Findings& found, std::span<double> row) {
  std::vector<SoftTerm> terms(search.units.size());
  double mean_size = std::abs(search.output.biases[soft_output]);
  for (std::size_t position = 0; position < terms.size(); ++position) {
    terms[position] = {search.units[position].odds, soft_weight(search.output, soft_output, search.units[position])};
    mean_size += terms[position].odds.on * std::abs(terms[position].weight);
  }
  const SoftMeans soft =
      soft_means(terms, found.soft_queries, search.settings.odds_error, search.settings.allowance / 32);
  for (std::size_t leaf = 0; leaf < found.soft_leaves.size(); ++leaf) {
    const auto [x, probability] = found.soft_leaves[leaf];
    row[x] += probability * (1 - soft.means[leaf]);
    row[x | unit_mask(static_cast<int>(soft_output))] += probability * soft.means[leaf];
  }
  // A shift is summed in long doubles and then rounded, and the sigmoid's slope is at most 1/4.
  return 2 * soft.error + mean_size * (kRounding + summed_logit_error(terms.size(), 1));
}

}  // namespace

std::optional<ErrorLedger> branch_over_hidden_units(const Layer& output, std::span<const LiveUnit> units,
                                                    const BranchSettings& settings, std::span<double> row) {
  constexpr std::size_t kUnitsPerBlock = 2048;
  Search search{output, units, settings, undoable_sizes(output, units, settings.allowance),
                static_cast<std::int64_t>(settings.most_branches)};
  // With the soft output alone, the first branch is the only one.
  const bool has_open_output = !settings.soft_output || output.units > 1;
  const std::size_t blocks = has_open_output ? std::max<std::size_t>(block_count(units.size(), kUnitsPerBlock), 1) : 1;
  std::vector<double> all_off(blocks, 1);
  for (std::size_t block = 1; block < blocks; ++block) {
    double probability = all_off[block - 1];
    for (const LiveUnit& unit : units.subspan((block - 1) * kUnitsPerBlock, kUnitsPerBlock))
      probability *= unit.odds.off;
    all_off[block] = probability;
  }
  std::vector<Findings> parts(blocks);
  parallel_for(blocks, [&](std::size_t block) {
    if (search.branches_left < 0) return;
    const std::size_t end = block + 1 == blocks ? units.size() : (block + 1) * kUnitsPerBlock;
    parts[block] =
        BranchSearch(search, block * kUnitsPerBlock, end, block == 0 ? row : std::span<double>()).run(all_off[block]);
  });
  if (search.branches_left < 0) return std::nullopt;

  Findings all;
  for (Findings& part : parts) {
    for (const auto& [x, mass] : part.outcomes) row[x] += mass;
    all.soft_queries.insert(all.soft_queries.end(), part.soft_queries.begin(), part.soft_queries.end());
    all.soft_leaves.insert(all.soft_leaves.end(), part.soft_leaves.begin(), part.soft_leaves.end());
    all.dropped += part.dropped;
    all.leaves += part.leaves;
    all.saturated_any = all.saturated_any || part.saturated_any;
    part = {};
  }
  ErrorLedger error;
  if (settings.soft_output && !all.soft_leaves.empty())
    error.noise += finish_soft_leaves(search, *settings.soft_output, all, row);
  error.dropped = all.dropped + (all.saturated_any ? settings.allowance / 4 : 0);
  // A leaf's mass is a product of one factor for each hidden unit and each output, with that factor's error and one
  // rounding. An entry of the row is a sum of at most all leaves, without subtraction.
  error.relative = static_cast<double>(units.size()) * (settings.odds_error + kRounding) +
                   static_cast<double>(output.units) * (kOddsError + kExactLogitError + kRounding) +
                   (all.leaves + 2) * kRounding;
  return error;
}

}  // namespace beliefbench::evaluation
