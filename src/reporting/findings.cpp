#include "reporting/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/model/precision.hpp"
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

/// Its name, with what a reader must know of it.
std::string cited(const Summary* summary) {
  const std::string caveat = summary->worst.size_origin == SizeOrigin::kExtension
                                 ? "this project's extension to this size"
                                 : universality_of(*summary);
  return summary->worst.construction + (caveat.empty() ? "" : " (" + caveat + ")");
}

std::string verdict(const Group& best, const Criterion& criterion, const std::string& beside = "") {
  const bool differ = best.front()->median(criterion.column) != best.back()->median(criterion.column);
  return fmt::format("{}{} {}{}.", listed(mapped(best, cited)), differ ? " tie, within 1% of" : ", with",
                     amount(*best.front(), criterion), beside);
}

std::string over_bound(const Summary& summary, const ColumnSpec& ratio) {
  if (!summary.is_universal() || !(summary.median(ratio) >= 1)) return "";
  return fmt::format(", {} times the lower bound", grouped_digits(significant_digits(summary.median(ratio), 3)));
}

std::string size_words(const Group& size) {
  return describe(size.front()->keys, {kOutputs, kInputs});
}

std::int64_t bits_of(const Group& size) {
  return size.front()->worst.n + size.front()->worst.k;
}

/// Whether the lead holds at the study's other sizes. Where none of the best is ranked, there was no contest.
std::string elsewhere(const Ranking& ranking, const Group& best, const ColumnSpec& column) {
  const std::vector<std::string> names = names_of(best);
  const auto is_named = [&](const Summary* each) { return std::ranges::count(names, each->worst.construction) > 0; };
  std::multiset<std::int64_t> kept;
  std::multiset<std::int64_t> lost;
  Group others;
  for (const Group& size : group_by(those_that(ranking.series, &Summary::ranked), {kInputs, kOutputs})) {
    if (size.size() < 2 || std::ranges::none_of(size, is_named)) continue;
    const Group there = leaders(size, column);
    const bool keeps = std::ranges::any_of(there, is_named);
    (keeps ? kept : lost).insert(bits_of(size));
    if (!keeps) append(others, there);
  }
  const char* const subject = names.size() > 1 ? "One of them" : "It";
  if (lost.empty())
    return kept.size() < 2
               ? ""
               : fmt::format(" {} leads at all {} values of (k, n) where it competes.", subject, kept.size());
  return fmt::format(" {} leads at {} of {} values of (k, n) where it competes{}, and {} at the rest.", subject,
                     kept.size(), kept.size() + lost.size(),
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
  const std::string beside =
      &criterion == &kParameterCount ? over_bound(*best.front(), column::parameters_over_bound) : "";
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

  std::string text = is_elsewhere ? "at " + size_words(rounded) + ", " : "";
  if (rounded.size() < ranking.ranked.size())
    text += fmt::format("of the {} that were rounded within the tolerance, ", rounded.size());
  const Group best = leaders(rounded, column::total_bits);
  const auto storage = [](const Summary& each) {
    return " in " + format_of(each) + over_bound(each, column::bits_over_bound);
  };
  text += verdict(best, kBitCount, storage(*best.front()));
  const Summary& dearest = *std::ranges::max(rounded, {}, [](auto* each) { return each->loss(column::total_bits); });
  if (best.size() < rounded.size())
    text += fmt::format(" {} needs the most: {}{}.", dearest.worst.construction, amount(dearest, kBitCount),
                        storage(dearest));
  if (std::ranges::any_of(rounded, [](auto* each) { return each->worst.precision != kMinimalPrecision; }))
    text += " Not all formats were searched, which takes the precision 'minimal'.";
  return {kLead, text, best, rounded};
}

std::string range_of_weights(const Group& ranked) {
  const auto beyond = [&](const char* format) {
    return listed(names_of(those_that(ranked, [&](const Summary* each) { return overflows(*each, format); })));
  };
  const std::string narrow = beyond("float32");
  const std::string wide = beyond("float64");
  if (narrow.empty()) return "";
  return fmt::format("at {}, the weights of {} overflow float32{}", size_words(ranked), narrow,
                     wide.empty()     ? ", but not float64."
                     : wide == narrow ? " and float64."
                                      : ", and those of " + wide + " float64 too.");
}

std::string credited(const Summary* summary) {
  const ResultRow& row = summary->worst;
  const bool is_adapted = row.size_origin == SizeOrigin::kPaper && row.network_kind == NetworkKind::kJoint && row.k > 0;
  if (row.credit.empty()) return cited(summary);
  return fmt::format("{} ({}{})", row.construction, row.credit, is_adapted ? ", applied to the joint" : "");
}

std::string outcome_of(const ShapeContest& contest) {
  const Summary& best = *contest.smallest.front();
  std::string smallest = fmt::format("{} {} {}{}", listed(mapped(contest.smallest, credited)),
                                     contest.smallest.size() > 1 ? "tie, within 1% of" : "is the smallest here, with",
                                     amount(best, kParameterCount), over_bound(best, column::parameters_over_bound));
  if (contest.papers == nullptr || contest.papers == &best) return smallest;
  return fmt::format("{}; {} has {}{}", smallest, credited(contest.papers), shown(*contest.papers, column::parameters),
                     over_bound(*contest.papers, column::parameters_over_bound));
}

/// Nothing unless there are both shallow and deep networks.
std::string effect_of_depth(const std::vector<ShapeContest>& contests) {
  Group shallow;
  Group deep;
  for (const ShapeContest& each : contests)
    append(each.shape == NetworkShape::kOneHiddenLayer || each.shape == NetworkShape::kRbm ? shallow : deep,
           each.smallest);
  if (shallow.empty() || deep.empty()) return "";
  const Group pair{leaders(shallow, column::parameters).front(), leaders(deep, column::parameters).front()};
  const double ratio = pair.front()->median(column::parameters) / pair.back()->median(column::parameters);
  return fmt::format("the smallest shallow network, {}, {} the smallest deep one, {}", cited(pair.front()),
                     leaders(pair, column::parameters).size() > 1
                         ? "ties with"
                         : fmt::format("has {} times the parameters of", significant_digits(ratio, 3)),
                     cited(pair.back()));
}

std::vector<Term> findings_by_shape(const Ranking& ranking) {
  std::map<NetworkShape, Term> by_shape;
  Term depth{"Depth", ""};
  for (const Group& size : ranking.sizes) {
    const auto extend = [&](Term& term, const std::string& words) {
      if (!words.empty())
        term.text += fmt::format("{} {}, {}.", term.text.empty() ? "at" : " At", size_words(size), words);
    };
    const std::vector<ShapeContest> contests = shape_contests(size);
    for (const ShapeContest& contest : contests) {
      std::string name = contest.title;
      name.front() = static_cast<char>(std::toupper(name.front()));
      extend(by_shape.try_emplace(contest.shape, Term{name, ""}).first->second, outcome_of(contest));
    }
    extend(depth, effect_of_depth(contests));
  }
  std::vector<Term> findings = mapped(by_shape, [](const auto& entry) { return entry.second; });
  if (!depth.text.empty())
    findings.push_back(
        {depth.name, depth.text + " That compares this study's constructions, not the least that each shape needs."});
  return findings;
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
  const std::vector<Term> by_shape = findings_by_shape(ranking);
  for (const Group& size : ranking.sizes) {
    if (size != ranking.headline && !by_shape.empty())
      findings.front().text += " Shapes are compared at " + size_words(size) + " too.";
  }
  if (with_caveats) append(findings, caveats_of(ranking));
  if (ranking.ranked.size() < 2) return findings;
  append(findings, by_shape);
  std::set<std::string> priced;
  for (const Award& award :
       {fewest(ranking, "Smallest", kParameterCount), fewest(ranking, "Shallowest", kLayerCount), cheapest(ranking)}) {
    const std::string cost = award.best.empty() ? "" : price(award);
    // Each price is named once.
    const bool is_new = !cost.empty() && priced.insert(award.best.front()->worst.construction).second;
    findings.push_back({award.lead, award.text + (is_new ? cost : "")});
  }
  if (const std::string range = range_of_weights(ranking.ranked); !range.empty()) findings.push_back({"Range", range});
  return findings;
}

std::string universality_of(const Summary& summary) {
  if (summary.is_universal()) return "";
  return summary.worst.size_origin == SizeOrigin::kUser ? "not known to be universal" : "not universal";
}

std::string format_of(const Summary& rounded) {
  return joined(distinct(mapped(rounded.rows,
                                [](const ResultRow* row) {
                                  return row->used_precision.empty() ? row->precision : row->used_precision;
                                })),
                " or ");
}

bool overflows(const Summary& summary, const std::string& format) {
  return summary.spread(column::log2_max_weight).most >= static_cast<double>(Precision::parse(format).log2_overflow());
}

std::string fit_in(const Summary& summary, const std::string& format) {
  if (!summary.measured()) return "";
  if (overflows(summary, format)) return "overflows";
  const Summary* tried = summary.with(kPrecision, key_value(format));
  if (tried == nullptr || (tried->worst.status != Status::kOk && tried->worst.status != Status::kAboveTolerance) ||
      tried->smoothed())
    return "in range";
  return tried->worst.status == Status::kOk ? "meets" : "misses";
}

std::vector<Term> construction_terms(const Group& summaries) {
  Registry known = builtin_constructions();
  add_fitted_architectures(known);
  std::vector<Term> terms;
  std::set<std::string> texts;
  for (const Group& own : group_by(summaries, {kConstruction})) {
    const std::string& name = own.front()->worst.construction;
    const Group extended =
        those_that(own, [](auto* each) { return each->worst.size_origin == SizeOrigin::kExtension; });
    const std::vector<Group> sizes = group_by(extended, {kInputs, kOutputs});
    const std::string caveat = sizes.empty() ? ""
                                             : fmt::format("; {} this project's extension, and not the paper's result",
                                                           extended == own     ? "here it is"
                                                           : sizes.size() == 1 ? "at " + size_words(extended) + " it is"
                                                                               : "at the sizes that are marked it is");
    try {
      // The sizes of a fitted family share a line.
      const std::string text = known.get(name)->summary() + caveat;
      if (texts.insert(family_of(name) + text).second) terms.push_back({name, text});
    } catch (const InputError&) {
      const std::string doubt = universality_of(*own.front());
      terms.push_back({name, "not one of beliefbench's own" + (doubt.empty() ? "" : ", and " + doubt)});
    }
  }
  return terms;
}

}  // namespace beliefbench::reporting
