#include <fmt/format.h>

#include "beliefbench/model/precision.hpp"
#include "reporting/findings.hpp"

namespace beliefbench::reporting {
namespace {

// As it follows a construction's name. Empty if the summary is ranked, current, and measured in all its rows.
std::string reason_of(const Summary& summary) {
  const Status status = summary.worst.status;
  if (summary.has_refuted_size()) return "has too few units for some targets";
  if (status == Status::kUnresolved) return "has an error bound too wide to tell whether it meets the tolerance";
  if (summary.missed_tolerance()) return "misses the tolerance";
  if (status == Status::kUnsupported) return "has no network";
  if (status == Status::kTooLarge) return "is over a limit on size, time or memory";
  if (status == Status::kTimeout) return "ran out of time";
  if (!summary.measured()) return "failed";
  if (summary.is_outdated) return "has changed since, and counts by its earlier version";
  return summary.unmeasured_rows.empty() ? "" : "lacks some seeds or repetitions, and counts by the others";
}

std::string extent_of(const Group& affected, const Group& all) {
  if (affected.size() == all.size()) return all.size() > 1 ? " at every size" : "";
  if (affected == those_that(all, [](const Summary* each) { return each->worst.k > 0; })) return " wherever k > 0";
  if (affected.size() == 1) return " at " + describe(affected.front()->keys, {kOutputs, kInputs});
  return fmt::format(" at {} of {} sizes", affected.size(), all.size());
}

}  // namespace

std::vector<std::string> tally(const std::vector<std::string>& words) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& word : words) ++counts[word];
  counts.erase("");
  return mapped(counts, [](const auto& entry) { return fmt::format("{} {}", entry.second, entry.first); });
}

std::vector<Term> caveats_of(const Ranking& ranking) {
  // A clause, and the refutation that explains it.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_by_clause;
  for (const Group& own : group_by(ranking.series, {kConstruction})) {
    std::map<std::string, Group> by_reason;
    for (const Summary* summary : own) by_reason[reason_of(*summary)].push_back(summary);
    by_reason.erase("");
    for (const auto& [reason, affected] : by_reason) {
      const Summary& first = *affected.front();
      const bool is_explained = first.has_refuted_size() && !first.worst.size_note.empty();
      names_by_clause[{reason + extent_of(affected, own), is_explained ? " " + first.worst.size_note + "." : ""}]
          .push_back(first.worst.construction);
    }
  }
  std::vector<std::string> sentences = mapped(names_by_clause, [](const auto& entry) {
    const auto& [clause, names] = entry;
    return fmt::format("{}{} {}.{}", names.size() > 1 ? "Each of " : "", listed(names), clause.first, clause.second);
  });

  // In a sweep of precision or sharpness a miss or an overflow is the result, but a gap is still a gap.
  const std::set<const Summary*> in_series(ranking.series.begin(), ranking.series.end());
  const std::vector<std::string> gaps = tally(mapped(ranking.digest.summaries, [&](const Summary* each) {
    const Summary* exact = each->with(kPrecision, key_value(Precision().name()));
    const bool is_overflow = each->worst.status == Status::kUnsupported && exact != nullptr && exact->measured() &&
                             std::ranges::count(kHardwareFormats, each->worst.precision) > 0 &&
                             overflows(*exact, each->worst.precision);
    const bool is_gap = (!each->measured() && !is_overflow) || each->worst.status == Status::kUnresolved;
    return is_gap && !in_series.contains(each) ? name_of(each->worst.status) : "";
  }));
  if (!gaps.empty()) sentences.push_back("Among the cases in other conditions: " + listed(gaps) + ".");
  if (sentences.empty()) return {};
  return {{ranking.ranked == ranking.headline ? "Not ranked in other cases" : "Not ranked", joined(sentences, " ")}};
}

}  // namespace beliefbench::reporting
