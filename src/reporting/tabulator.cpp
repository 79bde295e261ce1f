#include "reporting/tabulator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "text/units.hpp"

namespace beliefbench::reporting {
namespace {

std::string spread_words(const Spread& spread, const ColumnSpec& column, const std::string& kind) {
  if (kind == "range" && spread.least < spread.most)
    return fmt::format(" ({} to {})", value_cell(column, spread.least).shown, value_cell(column, spread.most).shown);
  const double percent = 100 * std::abs(spread.mad / spread.median);
  // Nothing if it is too small to show in the digits of the median.
  const int places = std::max(column.digits - 3, 0);
  if (kind != "mad" || column.is_log2 || !std::isfinite(percent) || percent < std::pow(10, -places)) return "";
  return fmt::format(" ±{:.{}f}%", percent, places);
}

SheetCell median_cell(const Summary& summary, const ColumnSpec& column, const std::string& spread_kind) {
  const auto stored = mapped(summary.rows, [&](const ResultRow* row) { return summary.digest.stored(*row, column); });
  if (summary.digest.holds_text(column)) {
    std::vector<std::string> words = distinct(mapped(stored, cell_text));
    std::ranges::sort(words);
    SheetCell cell = words_cell(joined(words, "; "));
    cell.has_formulas = column.name == column::parameter_formula.name;
    return cell;
  }
  const Spread spread = summary.spread(column);
  SheetCell cell = value_cell(column, spread.median);
  for (const Cell& value : stored) {
    // A count stays exact beyond 2^53.
    if (std::holds_alternative<std::int64_t>(value) && column.unit != kBytes && number_in(value) == spread.median)
      cell = stored_cell(value);
  }
  return cell.shown_as(summary.is_under_bound(column) ? upper_limit_text(summary.safe_median(column))
                                                      : cell.shown + spread_words(spread, column, spread_kind));
}

}  // namespace

Tabulator::Tabulator(const Group& summaries, const TableOptions& options, const Keys& always, const Keys& never)
    : options_(options), keys_(all_keys_but(never)) {
  if (is_for_programs(options.format) || summaries.empty()) return;
  const Keys constant = without(without(keys_, always), varying_keys(summaries));
  keys_ = without(keys_, constant);
  // The notes name the machine.
  shared_ = describe(summaries.front()->keys, without(constant, {kMachine}));
}

void Tabulator::start_row(const Summary& summary) {
  sheet_.rows.emplace_back().reserve(sheet_.columns.size());
  for (const Key key : keys_) add_key(key, summary.keys[key].cell);
}

SheetCell& Tabulator::add_key(Key key, SheetCell cell) {
  SheetColumn head = key_column(key);
  head.is_key = true;
  return add(std::move(head), std::move(cell));
}

SheetCell& Tabulator::add(SheetColumn head, SheetCell cell) {
  if (sheet_.rows.size() == 1) sheet_.columns.push_back(std::move(head));
  return sheet_.rows.back().emplace_back(std::move(cell));
}

bool Tabulator::has_in_row(const std::string& name) const {
  return std::ranges::count(std::span(sheet_.columns).first(sheet_.rows.back().size()), name, &SheetColumn::name) > 0;
}

SheetCell& Tabulator::add_median(SheetColumn head, const Summary* summary, const ColumnSpec& column) {
  SheetCell& cell =
      add(std::move(head), summary ? median_cell(*summary, column, options_.spread) : SheetCell::missing());
  if (summary != nullptr) note_doubts({summary}, column);
  return cell;
}

void Tabulator::note(const std::string& text) {
  sheet_.rows.back().back().notes.insert(footnotes_.try_emplace(text, footnotes_.size()).first->second);
}

void Tabulator::note_doubts(const Group& summaries, const ColumnSpec& column) {
  for (const Summary* summary : summaries) {
    if (!summary->measured()) continue;
    for (const std::string& doubt : summary->doubts(column)) note(doubt);
  }
}

void Tabulator::note_size(const Summary& summary) {
  const ResultRow& row = summary.worst;
  if (summary.has_refuted_size()) {
    note(fmt::format("Above the tolerance for some targets, and so never ranked. {}.",
                     row.size_note.empty() ? "This size is not enough" : row.size_note));
  } else if (row.size_origin == SizeOrigin::kExtension) {
    note(row.size_note.empty() ? "This size is this project's extension of the paper."
                               : fmt::format("{}: {}.", row.construction, row.size_note));
  }
  if (summary.is_outdated) note("Of an earlier version of this construction than the one measured last.");
}

void Tabulator::note_outcome(const Summary& summary) {
  if (summary.missed_tolerance()) {
    note(summary.worst.status == Status::kUnresolved
             ? "Unresolved: the bound is too wide to tell whether the tolerance is met. Not ranked."
             : "Above the tolerance. Not ranked.");
    if (!summary.worst.message.empty() && !summary.has_refuted_size()) note_message(summary.worst);
  }
  if (summary.smoothed() && !summary.trades_off())
    note("Above the tolerance by design: built for smoothed samples, measured against the raw ones.");
  if (summary.measured() && !summary.unmeasured_rows.empty())
    note("Some seeds or repetitions were not measured; the figures are of the others.");
  for (const ResultRow* row : summary.unmeasured_rows) note_message(*row);
}

// A limit's message has new figures at each size, so people get the first few of a construction, and every failure.
void Tabulator::note_message(const ResultRow& row) {
  constexpr std::size_t kMostMessages = 2;
  const std::string reason = name_of(row.status) + (row.message.empty() ? "" : ": " + row.message);
  const bool is_given = is_for_programs(options_.format) || row.status == Status::kFailed ||
                        footnotes_.contains(reason) ||
                        ++messages_given_[{row.construction, row.status}] <= kMostMessages;
  note(is_given ? reason : name_of(row.status) + ": the column 'message' has this case's reason.");
}

Sheet Tabulator::end_part(const std::string& subject) {
  sheet_.title = shared_.empty() ? subject : subject + ": " + shared_;
  sheet_.has_formulas = true;
  return std::exchange(sheet_, {});
}

Sheet Tabulator::end(const std::string& subject, std::vector<std::string> notes) {
  sheet_.notes = std::move(notes);
  sheet_.footnotes.resize(footnotes_.size());
  for (const auto& [text, number] : std::exchange(footnotes_, {})) sheet_.footnotes[number] = text;
  messages_given_.clear();
  return end_part(subject);
}

}  // namespace beliefbench::reporting
