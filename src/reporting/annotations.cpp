#include "reporting/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"

namespace beliefbench::reporting {
namespace {

bool has_key(const Keys& keys, Key key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// The claim, such as "Theorem 8 is false", comes before the colon of the row's note.
std::string refuted_size_note(const std::string& note) {
  const std::string claim = note.empty() ? "Refuted" : note.substr(0, note.find(':'));
  return claim + ": this size is not enough for every target. Not ranked.";
}

std::string miss_note(const Summary& summary) {
  const ResultRow& row = summary.worst;
  if (row.status == Status::kUnresolved) {
    return "Unresolved: the bound is too wide to tell whether the tolerance is met. Not ranked.";
  }
  const bool explained = summary.has_refuted_size() && !row.size_note.empty();
  return fmt::format("Above the tolerance. {}.", explained ? row.size_note : "Not ranked");
}

// The families of the summaries that pass the test. One that has another kind at another k says for which k it is here.
template <class Test>
std::string families_that(const Group& summaries, Test test) {
  std::vector<std::string> names;
  for (const Group& group : group_by(summaries, {kConstruction})) {
    const Group alike = those_that(group, [&](const Summary& each) { return test(each.worst); });
    if (alike.empty()) continue;
    const ResultRow& first = alike.front()->worst;
    const bool changes = std::ranges::any_of(group, [&](const Summary* each) {
      return each->worst.network_kind != NetworkKind::kUnknown && each->worst.network_kind != first.network_kind;
    });
    std::string name = family_of(first.construction);
    if (name.ends_with(':')) name += '*';
    if (changes) name += first.k == 0 ? " (k = 0)" : " (k > 0)";
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return joined(names);
}

// People get one note for a refuted size and for the misses that it explains.
std::string whole_refutation(const std::string& note) {
  return fmt::format("Above the tolerance where the error has this mark, and never ranked. {}.",
                     note.empty() ? "This size is not enough for every target" : note);
}

}  // namespace

std::size_t Annotator::footnote(const std::string& text) {
  const auto [entry, is_new] = numbers_.try_emplace(text, sheet_.footnotes.size());
  if (is_new) sheet_.footnotes.push_back(text);
  return entry->second;
}

NoteSet Annotator::on_size(const Summary& summary) {
  const ResultRow& row = summary.worst;
  if (summary.has_refuted_size())
    return {footnote((is_for_programs(format_) ? refuted_size_note : whole_refutation)(row.size_note))};
  if (row.size_origin != SizeOrigin::kExtension) return {};
  return {footnote(row.size_note.empty() ? "This size is this project's extension of the paper."
                                         : fmt::format("{}: {}.", row.construction, row.size_note))};
}

NoteSet Annotator::on_outcome(const Summary& summary) {
  NoteSet notes;
  const bool is_explained = summary.has_refuted_size() && summary.worst.status == Status::kAboveTolerance;
  if (summary.missed_tolerance())
    notes = is_explained && !is_for_programs(format_) ? on_size(summary) : NoteSet{footnote(miss_note(summary))};
  if (summary.missed_tolerance() && !summary.worst.message.empty() && !summary.has_refuted_size()) {
    notes.insert(message_footnote(summary, summary.worst));
  }
  if (summary.smoothed() && !summary.trades_off()) {
    notes.insert(footnote("Above the tolerance by design: built for smoothed samples, measured against the raw ones."));
  }
  if (summary.measured() && !summary.unmeasured_rows.empty()) {
    notes.insert(footnote("Some seeds or repetitions were not measured; the figures are of the others."));
  }
  for (const std::size_t index : summary.unmeasured_rows) notes.insert(message_footnote(summary, digest_.row(index)));
  return notes;
}

NoteSet Annotator::on_all(const Summary& summary) {
  NoteSet notes = on_size(summary);
  notes.merge(on_outcome(summary));
  return notes;
}

// For people, messages that differ only in their numbers share the footnote of the first, which says where it arose.
std::size_t Annotator::message_footnote(const Summary& summary, const ResultRow& row) {
  const std::string reason = row.message.empty() ? name_of(row.status) : name_of(row.status) + ": " + row.message;
  if (is_for_programs(format_)) return footnote(reason);
  std::string pattern = reason;
  std::erase_if(pattern, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; });
  if (!messages_.contains(pattern)) {
    const std::string place = describe(summary.setting, {kConstruction, kInputs, kOutputs, kBudget});
    messages_[pattern] = footnote(
        pattern == reason ? reason : fmt::format("{} (figures for {}; other rows have their own)", reason, place));
  }
  return messages_[pattern];
}

std::vector<std::string> kind_notes(const Group& summaries) {
  std::vector<std::string> notes;
  const auto add = [&](const std::string& kind, const std::string& names) {
    if (!names.empty()) notes.push_back(kind + ": " + names + ".");
  };
  add("Feed-forward",
      families_that(summaries, [](const ResultRow& row) { return row.network_kind == NetworkKind::kFeedForward; }));
  add("With an RBM on top",
      families_that(summaries, [](const ResultRow& row) { return row.network_kind == NetworkKind::kJoint; }));
  add("Joint over n + k bits, conditioned on the input if k > 0", families_that(summaries, [](const ResultRow& row) {
        return row.network_kind == NetworkKind::kJoint && row.k > 0;
      }));
  return notes;
}

std::vector<std::string> general_notes(const Digest& digest, const Group& summaries) {
  std::vector<std::string> notes = kind_notes(summaries);
  const std::vector<Group> machines = group_by(summaries, {kMachine});
  for (const Group& machine : machines) {
    const RunRow& run = digest.run_of(machine.front()->worst);
    if (run.cpu.empty()) continue;
    notes.push_back(fmt::format("Machine{}: {}{}.",
                                machines.size() > 1 ? " " + machine.front()->setting[kMachine].cell.shown : "", run.cpu,
                                run.simd_target.empty() ? "" : ", " + run.simd_target));
  }
  std::set<std::string> builds;
  for (const Summary* summary : summaries) {
    if (summary->measured()) builds.insert(summary->build_id);
  }
  if (builds.size() > 1) {
    notes.push_back(fmt::format("From {} builds of the program: each case is from its newest.", builds.size()));
  }
  if (digest.older_rows() > 0) {
    notes.push_back(
        fmt::format("Rows left out for newer ones that differ in the build or otherwise: {}.", digest.older_rows()));
  }
  if (has_key(varying_keys(summaries), kTargetVersion)) {
    notes.emplace_back("Target versions are different contents under one name, numbered as they first appear.");
  }
  return notes;
}

Framing::Framing(const Group& summaries, Format format, const Keys& always, const Keys& never) {
  const Keys varying = varying_keys(summaries);
  Keys constant;
  for (const Key key : keys_except(all_keys(), never)) {
    const bool own_column = is_for_programs(format) || has_key(always, key) || has_key(varying, key);
    (own_column ? keys : constant).push_back(key);
  }
  // The notes name the machine.
  if (!summaries.empty()) shared = describe(summaries.front()->setting, keys_except(constant, {kMachine}));
}

Sheet Framing::sheet(const std::string& subject, const std::vector<SheetColumn>& others) const {
  Sheet result{shared.empty() ? subject : subject + ": " + shared};
  for (const Key key : keys) result.columns.push_back(key_column(key));
  result.columns.insert(result.columns.end(), others.begin(), others.end());
  return result;
}

std::vector<SheetCell> Framing::cells(const Summary& summary) const {
  std::vector<SheetCell> row;
  row.reserve(keys.size());
  for (const Key key : keys) row.push_back(summary.setting[key].cell);
  return row;
}

SheetCell with_notes(SheetCell cell, const NoteSet& notes) {
  cell.notes.insert(notes.begin(), notes.end());
  return cell;
}

}  // namespace beliefbench::reporting
