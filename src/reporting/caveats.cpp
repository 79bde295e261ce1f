#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "reporting/findings.hpp"

namespace beliefbench::reporting {

namespace {

// As it follows a construction's name. Empty if the summary is ranked, and all its rows were measured.
std::string reason_of(const Summary& summary) {
  const Status status = summary.worst.status;
  if (summary.has_refuted_size()) return "has too few units for some targets";
  if (status == Status::kUnresolved) return "has an error bound too wide to tell whether it meets the tolerance";
  if (summary.missed_tolerance()) return "misses the tolerance";
  if (status == Status::kUnsupported) return "has no network";
  if (status == Status::kTooLarge) return "is over a limit on size, time or memory";
  if (status == Status::kTimeout) return "ran out of time";
  if (!summary.measured()) return "failed";
  return summary.unmeasured_rows.empty() ? "" : "lacks some seeds or repetitions, and counts by the others";
}

std::string extent_of(const Group& affected, const Group& all) {
  const auto has_inputs = [](const Summary* each) { return each->worst.k > 0; };
  if (affected.size() == all.size()) return all.size() > 1 ? " at every size" : "";
  if (std::ranges::all_of(affected, has_inputs) && std::ranges::count_if(all, has_inputs) == std::ssize(affected))
    return " wherever k > 0";
  if (affected.size() == 1) return " at " + describe(affected.front()->setting, {kOutputs, kInputs});
  return fmt::format(" at {} of {} sizes", affected.size(), all.size());
}

}  // namespace

std::vector<Term> caveats_of(const Ranking& ranking) {
  // A clause, and the refutation that explains it.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_by_clause;
  for (const Group& own : group_by(ranking.series(), {kConstruction})) {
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
  std::vector<std::string> sentences;
  sentences.reserve(names_by_clause.size());
  for (const auto& [clause, names] : names_by_clause) {
    sentences.push_back(
        fmt::format("{}{} {}.{}", names.size() > 1 ? "Each of " : "", listed(names), clause.first, clause.second));
  }

  // In a sweep of precision or sharpness a miss is the result, but a gap is still a gap.
  const std::set<const Summary*> in_series(ranking.series().begin(), ranking.series().end());
  std::map<std::string, std::size_t> gaps;
  for (const Summary* summary : ranking.digest().summaries()) {
    if (!in_series.contains(summary) && (!summary->measured() || summary->worst.status == Status::kUnresolved))
      ++gaps[name_of(summary->worst.status)];
  }
  std::vector<std::string> counts;
  counts.reserve(gaps.size());
  for (const auto& [status, count] : gaps) counts.push_back(fmt::format("{} {}", count, status));
  if (!counts.empty()) sentences.push_back("Among the cases at other settings: " + listed(counts) + ".");
  if (sentences.empty()) return {};
  const bool spares_headline = ranking.ranked().size() == ranking.headline().size();
  return {{spares_headline ? "Not ranked in other cases" : "Not ranked", joined(sentences, " ")}};
}

}  // namespace beliefbench::reporting
