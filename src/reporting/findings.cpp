#include "reporting/findings.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/targets/generators.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {
namespace {

struct Criterion {
  const ColumnSpec& column;
  const char* amount;  ///< With {0} for the value, and {1} for the s of a plural.
};

constexpr Criterion kParameterCount{column::parameters, "{0} parameter{1}"};
constexpr Criterion kLayerCount{column::layers, "{0} layer{1}"};
constexpr Criterion kBitCount{column::total_bits, "{0} bit{1}"};
constexpr Criterion kWallTime{column::seconds, "{0} to build and evaluate"};
constexpr std::array kPrices{kParameterCount, kLayerCount, Criterion{column::max_width, "a layer of {0} unit{1}"},
                             Criterion{column::log2_max_weight, "weights up to {0}"}};

std::string shown(const Summary& summary, const ColumnSpec& column) {
  const double value = summary.median(column);
  const bool is_count = column.noise == Noise::kNone && !column.is_log2;
  return is_count ? grouped_digits(fmt::format("{:.0f}", value)) : value_cell(column, value).shown;
}

std::string amount(const Summary& summary, const Criterion& criterion) {
  return fmt::format(fmt::runtime(criterion.amount), shown(summary, criterion.column),
                     summary.median(criterion.column) == 1 ? "" : "s");
}

/// Those that share the best value, the smallest first.
Group leaders(Group summaries, const ColumnSpec& column) {
  const auto loss = [&](const Summary* each) { return std::fmin(each->loss(column), HUGE_VAL); };
  const double least = std::ranges::min(mapped(summaries, loss));
  std::erase_if(summaries, [&](const Summary* each) { return loss(each) != least; });
  std::ranges::stable_sort(summaries, {}, [](const Summary* each) { return each->median(column::parameters); });
  return summaries;
}

std::string verdict(const Group& best, const Criterion& criterion, const std::string& beside = "") {
  return fmt::format("{}, with {}{}.", listed(names_of(best)), amount(*best.front(), criterion), beside);
}

std::int64_t bits_of(const Group& size) {
  return size.front()->worst.n + size.front()->worst.k;
}

/// Whether the lead holds at the study's other sizes.
std::string elsewhere(const Ranking& ranking, const Group& best, const ColumnSpec& column) {
  std::set<std::string> names;
  for (const Summary* each : best) names.insert(each->worst.construction);
  std::multiset<std::int64_t> kept;
  std::multiset<std::int64_t> lost;
  Group others;
  for (const Group& size : group_by(those_that(ranking.series, &Summary::ranked), {kInputs, kOutputs})) {
    if (size.size() < 2) continue;
    const Group there = leaders(size, column);
    const bool keeps = std::ranges::any_of(there, [&](auto* each) { return names.contains(each->worst.construction); });
    (keeps ? kept : lost).insert(bits_of(size));
    if (!keeps) append(others, there);
  }
  const char* const subject = names.size() > 1 ? "One of them" : "It";
  if (lost.empty())
    return kept.size() < 2 ? "" : fmt::format(" {} leads at all {} values of (k, n).", subject, kept.size());
  return fmt::format(" {} leads at {} of {} values of (k, n){}, and {} at the rest.", subject, kept.size(),
                     kept.size() + lost.size(),
                     *kept.begin() > *lost.rbegin() ? fmt::format(", from n + k = {} on", *kept.begin()) : "",
                     listed(names_of(others)));
}

/// A sentence on who is best at something, among whom.
struct Award {
  std::string lead;
  std::string text;
  Group best = {};
  Group rivals = {};
};

/// The two counts in which the first of the best is furthest behind.
std::string price(const Award& award) {
  constexpr double kNotable = 3;
  const Summary& winner = *award.best.front();
  std::multimap<double, std::string, std::greater<>> prices;
  for (const Criterion& criterion : kPrices) {
    const Summary& leader = *leaders(award.rivals, criterion.column).front();
    const double ratio = winner.median(criterion.column) / std::max(leader.median(criterion.column), 1.0);
    if (ratio >= kNotable)
      prices.emplace(ratio, fmt::format("{} (against {} for {})", amount(winner, criterion),
                                        shown(leader, criterion.column), leader.worst.construction));
  }
  if (prices.empty()) return "";
  return fmt::format(" {}: {}{}.", award.best.size() > 1 ? "The price for " + winner.worst.construction : "Its price",
                     prices.begin()->second, prices.size() > 1 ? " and " + std::next(prices.begin())->second : "");
}

Award fewest(const Ranking& ranking, const std::string& lead, const Criterion& criterion) {
  const Group best = leaders(ranking.ranked, criterion.column);
  const double ratio = best.front()->median(column::parameters_over_bound);
  const std::string beside = &criterion == &kParameterCount && best.front()->is_universal() && ratio >= 1
                                 ? fmt::format(", {} times the lower bound for a network that can represent any target",
                                               significant_digits(ratio, 3))
                                 : "";
  return {lead, verdict(best, criterion, beside) + elsewhere(ranking, best, criterion.column), best, ranking.ranked};
}

Award cheapest(const Ranking& ranking) {
  constexpr const char* kLead = "Cheapest in bits";
  Group rounded = ranking.fewest_bits(*ranking.headline.front());
  const bool is_elsewhere = rounded.size() < 2;
  std::vector<Group> sizes = group_by(ranking.series, {kInputs, kOutputs});
  std::ranges::stable_sort(sizes, std::greater(), bits_of);
  for (auto size = sizes.begin(); rounded.size() < 2 && size != sizes.end(); ++size)
    rounded = ranking.fewest_bits(*size->front());
  if (rounded.size() < 2) return {kLead, "not measured. That takes a study with the precision 'minimal'."};

  std::string text = is_elsewhere ? "at " + describe(rounded.front()->keys, {kOutputs, kInputs}) + ", " : "";
  if (rounded.size() < ranking.ranked.size())
    text += fmt::format("of the {} that were rounded within the tolerance, ", rounded.size());
  const Group best = leaders(rounded, column::total_bits);
  text += verdict(best, kBitCount, fmt::format(" at {} for each parameter", shown(*best.front(), column::weight_bits)));
  const Summary& dearest = *std::ranges::max(rounded, {}, [](auto* each) { return each->loss(column::total_bits); });
  if (best.size() < rounded.size()) {
    text += fmt::format(" {} needs the most: {}, at {} for each.", dearest.worst.construction,
                        amount(dearest, kBitCount), shown(dearest, column::weight_bits));
  }
  return {kLead, text, best, rounded};
}

Award fastest(const Group& ranked) {
  using column::seconds;
  const Summary& first = *leaders(ranked, seconds).front();
  // Timings that overlap, or single ones that are close, decide nothing.
  const double reach = (first.rows.size() > 1 ? 1.1 : 1.5) * first.spread(seconds).most;
  const Group best = those_that(ranked, [&](const Summary* each) { return !(each->spread(seconds).least > reach); });
  const bool is_sure = std::ranges::all_of(ranked, [](const Summary* each) { return each->doubts(seconds).empty(); });
  const std::string text = is_sure ? "" : "the machine was busy, so this is uncertain: ";
  if (best.size() == 1) return {"Fastest", text + verdict(best, kWallTime), best, ranked};
  return {"Fastest", fmt::format("{}{} are too close to tell apart, from {}.", text, listed(names_of(best)),
                                 amount(first, kWallTime))};
}

std::string scope_of(const Ranking& ranking) {
  const Summary& first = *ranking.headline.front();
  const std::size_t count = ranking.ranked.size();
  const std::string size =
      amount(first, {column::n, "n = {0} output bit{1} and "}) + amount(first, {column::k, "k = {0} input bit{1}"});
  if (count < 2)
    return fmt::format("nothing: nowhere are two constructions ranked, and with {} there is {}.", size,
                       count == 0 ? "none" : "only " + ranking.ranked.front()->worst.construction);
  const bool is_smoothed = std::ranges::any_of(ranking.ranked, &Summary::smoothed);
  const std::string other = describe(first.keys, all_keys_but({kMachine, kTarget, kTolerance, kInputs, kOutputs,
                                                               kThreads, kConstruction, kTest, kValidation}));
  return fmt::format("{}{} constructions, on the {}target {} with {}{}. Each {} {} of it in total variation.", count,
                     count == ranking.headline.size() ? "" : fmt::format(" of {}", ranking.headline.size()),
                     is_generator(first.worst.target) ? "generated " : "", first.worst.target, size,
                     other.empty() ? "" : " (" + other + ")",
                     is_smoothed ? "was built, after smoothing, to come within" : "is proven to be within",
                     first.keys[kTolerance].cell.shown);
}

}  // namespace

std::vector<Term> findings_of(const Ranking& ranking, bool with_caveats) {
  if (ranking.headline.empty()) return {};
  std::vector<Term> findings{{"Compared", scope_of(ranking)}};
  if (with_caveats) append(findings, caveats_of(ranking));
  if (ranking.ranked.size() < 2) return findings;
  std::set<std::string> priced;
  for (const Award& award : {fewest(ranking, "Smallest", kParameterCount), fewest(ranking, "Shallowest", kLayerCount),
                             cheapest(ranking), fastest(ranking.ranked)}) {
    const std::string cost = award.best.empty() ? "" : price(award);
    // Each price is named once.
    const bool is_new = !cost.empty() && priced.insert(award.best.front()->worst.construction).second;
    findings.push_back({award.lead, award.text + (is_new ? cost : "")});
  }
  return findings;
}

std::vector<Term> construction_terms(const Group& summaries) {
  Registry known = builtin_constructions();
  add_fitted_architectures(known);
  std::vector<Term> terms;
  std::set<std::string> texts;
  for (const std::string& name : names_of(summaries)) {
    try {
      // The sizes of a fitted family share a line.
      const std::string text = known.get(name)->summary();
      if (texts.insert(family_of(name) + text).second) terms.push_back({name, text});
    } catch (const InputError&) {
      terms.push_back({name, "not one of beliefbench's own"});
    }
  }
  return terms;
}

}  // namespace beliefbench::reporting
