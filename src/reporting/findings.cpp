#include "reporting/findings.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/text/parse.hpp"
#include "numerics/median.hpp"
#include "reporting/measures.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {

namespace {

/// Something of which less is better.
struct Criterion {
  const char* column;
  const char* amount;  ///< With {} for the value.
};

constexpr Criterion kParameterCount{"parameters", "{} parameters"};
constexpr Criterion kLayerCount{"layers", "{} layers"};
constexpr Criterion kBitCount{"total_bits", "{} bits"};
constexpr Criterion kWallTime{"seconds", "{}"};
constexpr std::array kPrices{kParameterCount, kLayerCount, Criterion{"max_width", "a layer of {} units"},
                             Criterion{"log2_max_weight", "weights up to {}"}};

std::vector<std::string> names_of(const Group& summaries) {
  std::vector<std::string> names;
  for (const Group& own : group_by(summaries, {kConstruction})) names.push_back(own.front()->worst.construction);
  return names;
}

class Judge {
 public:
  explicit Judge(const Ranking& ranking) : ranking_(ranking), digest_(ranking.digest()) {}

  Term smallest() const {
    const Group best = leaders(ranking_.ranked(), kParameterCount);
    const ResultRow& row = best.front()->worst;
    const double ratio = median(*best.front(), kParameterCount) / static_cast<double>(row.target_dimension);
    const std::string beside =
        std::holds_alternative<CountingBound>(row.counting_bound) && ratio >= 1
            ? fmt::format(", {} times the lower bound for a network that can represent any target",
                          significant_digits(ratio, 3))
            : "";
    return {"Smallest",
            verdict(best, kParameterCount, beside) + elsewhere(best, kParameterCount) + price(best, ranking_.ranked())};
  }

  Term shallowest() const {
    const Group best = leaders(ranking_.ranked(), kLayerCount);
    return {"Shallowest", verdict(best, kLayerCount) + elsewhere(best, kLayerCount) + price(best, ranking_.ranked())};
  }

  Term cheapest() const {
    constexpr const char* kLead = "Cheapest in bits";
    const Summary& headline = *ranking_.headline().front();
    Group rounded = ranking_.fewest_bits(headline);
    const bool is_elsewhere = rounded.size() < 2;
    std::vector<Group> sizes = group_by(ranking_.series(), {kInputs, kOutputs});
    std::ranges::stable_sort(sizes, std::greater(),
                             [](const Group& size) { return size.front()->worst.n + size.front()->worst.k; });
    for (auto size = sizes.begin(); rounded.size() < 2 && size != sizes.end(); ++size)
      rounded = ranking_.fewest_bits(*size->front());
    if (rounded.size() < 2) return {kLead, "not measured. That takes a study with the precision 'minimal'."};

    std::string scope = is_elsewhere ? "at " + describe(rounded.front()->setting, {kOutputs, kInputs}) + ", " : "";
    if (rounded.size() < ranking_.ranked().size())
      scope += fmt::format("of the {} that were rounded within the tolerance, ", rounded.size());
    const Group best = leaders(rounded, kBitCount);
    const Summary& dearest =
        *std::ranges::max(rounded, {}, [&](const Summary* each) { return median(*each, kBitCount); });
    const auto per_weight = [&](const Summary& summary) { return shown(summary, {"weight_bits", ""}); };
    std::string text =
        scope + verdict(best, kBitCount, fmt::format(" at {} for each parameter", per_weight(*best.front())));
    if (best.size() < rounded.size()) {
      text += fmt::format(" {} needs the most: {} bits, at {} for each.", dearest.worst.construction,
                          shown(dearest, kBitCount), per_weight(dearest));
    }
    return {kLead, text + price(best, rounded)};
  }

  Term fastest() const {
    const Group& ranked = ranking_.ranked();
    const Summary& first = *leaders(ranked, kWallTime).front();
    // Timings that overlap, or single ones that are close, decide nothing.
    const double margin = first.rows.size() > 1 ? 1.1 : 1.5;
    const double slowest_run = digest_.spread(first, "seconds").most;
    const Group best = those_that(
        ranked, [&](const Summary& each) { return !(digest_.spread(each, "seconds").least > margin * slowest_run); });
    const bool was_disturbed = std::ranges::any_of(ranked, [&](const Summary* each) {
      return digest_.spread(*each, "waited_for_core").most > 0 || digest_.spread(*each, "jobs").most > 1;
    });
    std::string text = was_disturbed ? "the machine was busy, so this is uncertain: " : "";
    if (best.size() == 1)
      return {"Fastest", text + verdict(best, kWallTime, " to build and evaluate") + price(best, ranked)};
    return {"Fastest", text + fmt::format("{} are too close to tell apart, from {} to build and evaluate.",
                                          listed(names_of(best)), shown(first, kWallTime))};
  }

 private:
  double median(const Summary& summary, const Criterion& criterion) const {
    return digest_.spread(summary, criterion.column).median;
  }

  std::string shown(const Summary& summary, const Criterion& criterion) const {
    const double value = median(summary, criterion);
    const bool is_count = std::holds_alternative<Column::Integers>(digest_.table().at(criterion.column).values);
    return is_count ? grouped_digits(fmt::format("{:.0f}", value)) : value_cell(criterion.column, value).shown;
  }

  std::string amount(const Summary& summary, const Criterion& criterion) const {
    const std::string text = fmt::format(fmt::runtime(criterion.amount), shown(summary, criterion));
    return text == "1 layers" || text == "1 parameters" ? text.substr(0, text.size() - 1) : text;
  }

  /// Those that share the least value, the smallest first.
  Group leaders(Group summaries, const Criterion& criterion) const {
    const auto order = [&](const Summary* each) {
      return std::pair(std::fmin(median(*each, criterion), HUGE_VAL), median(*each, kParameterCount));
    };
    std::ranges::stable_sort(summaries, {}, order);
    const double least = order(summaries.front()).first;
    return those_that(summaries, [&](const Summary& each) { return order(&each).first == least; });
  }

  std::string verdict(const Group& best, const Criterion& criterion, const std::string& beside = "") const {
    return fmt::format("{}, with {}{}.", listed(names_of(best)), amount(*best.front(), criterion), beside);
  }

  /// Whether the lead holds at the study's other sizes.
  std::string elsewhere(const Group& best, const Criterion& criterion) const {
    const std::vector<std::string> names = names_of(best);
    std::size_t sizes = 0;
    std::size_t kept = 0;
    Group others;
    std::int64_t least_kept = std::numeric_limits<std::int64_t>::max();
    std::int64_t most_lost = 0;
    for (const Group& size : group_by(ranked_among(ranking_.series()), {kInputs, kOutputs})) {
      if (size.size() < 2) continue;
      const Group there = leaders(size, criterion);
      const std::vector<std::string> names_there = names_of(there);
      const bool keeps = std::ranges::find_first_of(names_there, names) != names_there.end();
      ++sizes;
      const std::int64_t bits = size.front()->worst.n + size.front()->worst.k;
      if (keeps) {
        ++kept;
        least_kept = std::min(least_kept, bits);
      } else {
        most_lost = std::max(most_lost, bits);
        others.insert(others.end(), there.begin(), there.end());
      }
    }
    if (sizes < 2) return "";
    const char* const subject = names.size() > 1 ? "One of them" : "It";
    if (kept == sizes) return fmt::format(" {} leads at all {} values of (k, n).", subject, sizes);
    return fmt::format(" {} leads at {} of {} values of (k, n){}, and {} at the rest.", subject, kept, sizes,
                       least_kept > most_lost ? fmt::format(", from n + k = {} on", least_kept) : "",
                       listed(names_of(others)));
  }

  /// The two counts in which the first of `best` is furthest behind.
  std::string price(const Group& best, const Group& rivals) const {
    constexpr double kNotable = 3;
    const Summary& winner = *best.front();
    std::multimap<double, std::string, std::greater<>> prices;
    for (const Criterion& criterion : kPrices) {
      const Summary& leader = *leaders(rivals, criterion).front();
      const double ratio = median(winner, criterion) / std::max(median(leader, criterion), 1.0);
      if (ratio >= kNotable)
        prices.emplace(ratio, fmt::format("{} (against {} for {})", amount(winner, criterion), shown(leader, criterion),
                                          leader.worst.construction));
    }
    if (prices.empty()) return "";
    // Each price is named once.
    if (!priced_.insert(winner.worst.construction).second) return "";
    std::vector<std::string> worst;
    for (auto entry = prices.begin(); entry != prices.end() && worst.size() < 2; ++entry)
      worst.push_back(entry->second);
    return fmt::format(" {}: {}.", best.size() > 1 ? "The price for " + winner.worst.construction : "Its price",
                       listed(worst));
  }

  const Ranking& ranking_;
  const Digest& digest_;
  mutable std::set<std::string> priced_;
};

Term scope_of(const Ranking& ranking) {
  const Summary& first = *ranking.headline().front();
  const std::size_t count = ranking.ranked().size();
  const std::string size = fmt::format("n = {} output bit{} and k = {} input bit{}", first.worst.n,
                                       first.worst.n == 1 ? "" : "s", first.worst.k, first.worst.k == 1 ? "" : "s");
  if (count < 2)
    return {"Compared",
            fmt::format("nothing: at no setting are two constructions ranked, and with {} there {}.", size,
                        count == 0 ? "is none" : "is only " + ranking.ranked().front()->worst.construction)};
  const std::string who = count == ranking.headline().size()
                              ? fmt::format("{}", count)
                              : fmt::format("{} of {}", count, ranking.headline().size());
  const bool is_smoothed = std::ranges::any_of(ranking.ranked(), &Summary::smoothed);
  const std::string other =
      describe(first.setting, keys_except(all_keys(), {kMachine, kTarget, kTolerance, kInputs, kOutputs, kThreads,
                                                       kConstruction, kTest, kValidation}));
  return {"Compared",
          fmt::format("{} constructions, on the {}target {} with {}{}. Each {} {} of it in total variation.", who,
                      is_generator(first.worst.target) ? "generated " : "", first.worst.target, size,
                      other.empty() ? "" : " (" + other + ")",
                      is_smoothed ? "was built, after smoothing, to come within" : "is proven to be within",
                      first.setting[kTolerance].cell.shown)};
}

}  // namespace

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 6;
  if (names.size() > kMostNamed + 1) {
    names[kMostNamed] = fmt::format("{} more", names.size() - kMostNamed);
    names.resize(kMostNamed + 1);
  }
  if (names.size() < 2) return joined(names);
  const std::string last = names.back();
  names.pop_back();
  return joined(names) + " and " + last;
}

std::vector<Term> findings_of(const Ranking& ranking, bool with_caveats) {
  if (ranking.headline().empty()) return {};
  std::vector<Term> findings{scope_of(ranking)};
  if (with_caveats) std::ranges::move(caveats_of(ranking), std::back_inserter(findings));
  if (ranking.ranked().size() < 2) return findings;
  const Judge judge(ranking);
  findings.insert(findings.end(), {judge.smallest(), judge.shallowest(), judge.cheapest(), judge.fastest()});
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
      terms.push_back(
          {name, name.starts_with(kNetworkFilePrefix) ? "the network in that file" : "not one of beliefbench's own"});
    }
  }
  return terms;
}

}  // namespace beliefbench::reporting
