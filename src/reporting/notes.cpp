#include "reporting/notes.hpp"

#include <fmt/format.h>

#include "results/gaps.hpp"

namespace beliefbench::reporting {
namespace {

// A family that has another kind at another k says for which k it is here.
std::string families_of_kind(const Group& summaries, NetworkKind kind, std::int64_t least_k) {
  return joined(distinct(mapped(group_by(summaries, {kConstruction}), [&](const Group& own) -> std::string {
    const auto first = std::ranges::find_if(
        own, [&](const Summary* each) { return each->worst.network_kind == kind && each->worst.k >= least_k; });
    if (first == own.end()) return "";
    const bool changes = std::ranges::any_of(own, [&](const Summary* each) {
      return each->worst.network_kind != NetworkKind::kUnknown && each->worst.network_kind != kind;
    });
    const std::string name = family_of((*first)->worst.construction);
    return name + (name.ends_with(':') ? "*" : "") + (!changes ? "" : (*first)->worst.k == 0 ? " (k = 0)" : " (k > 0)");
  })));
}

}  // namespace

std::vector<std::string> column_notes(const std::vector<const ColumnSpec*>& columns, Format format) {
  std::vector<std::string> meanings;
  for (const ColumnSpec* column : columns) {
    const bool shows_unit = column->unit == kSeconds || column->unit == kBytes;
    const std::string_view meaning = column->meaning.empty() && !shows_unit ? column->unit : column->meaning;
    const SheetColumn head = head_of(*column, format);
    if (!meaning.empty())
      meanings.push_back(fmt::format("{}: {}", is_for_programs(format) ? head.name : head.heading, meaning));
  }
  const bool has_limits = !is_for_programs(format) && std::ranges::any_of(columns, &ColumnSpec::bound);
  return distinct({meanings.empty() ? "" : joined(distinct(meanings), "; ") + ".", has_limits ? kUpperLimitNote : ""});
}

std::vector<std::string> gap_notes(const Digest& digest) {
  return mapped(gaps_in(digest.runs), [](const std::string& gap) { return "Not whole: " + gap + "."; });
}

std::vector<std::string> kind_notes(const Group& summaries) {
  const auto note = [&](const std::string& words, NetworkKind kind, std::int64_t least_k) {
    const std::string names = families_of_kind(summaries, kind, least_k);
    return names.empty() ? "" : words + ": " + names + ".";
  };
  return distinct({note("Feed-forward", NetworkKind::kFeedForward, 0),
                   note("With an RBM on top", NetworkKind::kJoint, 0),
                   note("Joint over n + k bits, conditioned on the input if k > 0", NetworkKind::kJoint, 1)});
}

std::vector<std::string> with_general_notes(const Group& summaries, std::vector<std::string> own) {
  append(own, kind_notes(summaries));
  const std::vector<Group> machines = group_by(summaries, {kMachine});
  for (const Group& machine : machines) {
    const RunRow& run = machine.front()->run();
    const std::string name = machines.size() > 1 ? " " + machine.front()->keys[kMachine].cell.shown : "";
    if (!run.cpu.empty())
      own.push_back(fmt::format("Machine{}: {}.", name, joined(distinct({run.cpu, run.simd_target}))));
  }
  std::set<std::string> builds;
  for (const Summary* summary : those_that(summaries, &Summary::measured)) builds.insert(summary->run().build_id);
  if (builds.size() > 1)
    own.push_back(fmt::format("From {} builds of the program: each case is from its newest.", builds.size()));
  if (!summaries.empty() && summaries.front()->digest.older_rows > 0)
    own.push_back(fmt::format("Rows left out for newer ones: {}.", summaries.front()->digest.older_rows));
  if (group_by(summaries, {kTargetVersion}).size() > 1)
    own.emplace_back("Target versions are different contents under one name, numbered as they first appear.");
  return own;
}

}  // namespace beliefbench::reporting
