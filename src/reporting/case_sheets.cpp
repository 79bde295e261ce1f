#include <fmt/format.h>

#include <array>
#include <cmath>

#include "reporting/notes.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

/// What a table shows of each summary: a column's median, or a ratio of it.
struct Measure {
  enum Kind { kMedian, kOverBaseline, kOverBound };

  SheetColumn head;
  ColumnSpec column;
  Kind kind = kMedian;
  KeyValue baseline = {};
};
using Measures = std::vector<Measure>;

KeyValue baseline_key(const Group& summaries, const std::string& name) {
  const std::size_t place = parse_choice(name, field_name("baseline"), names_of(summaries));
  return group_by(summaries, {kConstruction})[place].front()->keys[kConstruction];
}

Measures chosen_measures(const Digest& digest, const Group& summaries, const TableOptions& options) {
  using namespace column;
  const Format format = options.format;
  std::vector<ColumnSpec> columns{parameters, layers, error_tv, error_bound, seconds, peak_bytes};
  // Programs keep the columns that they were written against.
  if (!is_for_programs(format)) columns.insert(columns.begin() + 2, {max_width, log2_max_weight});
  for (const ColumnSpec* featured : featured_columns(summaries)) columns.push_back(*featured);
  if (!options.columns.empty()) columns = mapped(options.columns, std::bind_front(&Digest::column_named, &digest));
  std::set<std::string_view> seen;
  std::erase_if(columns, [&](const ColumnSpec& each) { return !seen.insert(each.name).second; });
  Measures measures = mapped(columns, [&](const ColumnSpec& each) { return Measure{head_of(each, format), each}; });
  for (const ColumnSpec& each : columns) {
    if (!options.baseline || (subject_of(each) != Subject::kSize && subject_of(each) != Subject::kCost)) continue;
    const SheetColumn head = head_of(each, format);
    const std::string heading =
        format == Format::kLatex ? head.heading + " / " + *options.baseline : "x " + head.heading;
    // Apart, since GCC 12 destroys a nested aggregate twice if a later member's initialiser throws.
    const KeyValue baseline = baseline_key(digest.summaries, *options.baseline);
    measures.push_back({{head.name + "_over_baseline", heading}, each, Measure::kOverBaseline, baseline});
  }
  if (options.baseline && measures.size() == columns.size()) {
    throw InputError(field_name("baseline") + " divides sizes, times and memory, and " + field_name("columns") +
                     " names none of them");
  }
  if (!options.lower_bound) return measures;
  std::vector ratios{parameters_over_bound, size_over_bound};
  if (std::ranges::any_of(summaries, [](const Summary* each) { return each->worst.total_bits > 0; }))
    ratios.push_back(bits_over_bound);
  for (const ColumnSpec& each : ratios) measures.push_back({head_of(each, format), each, Measure::kOverBound});
  return measures;
}

SheetCell& add_measure(Tabulator& table, const SheetColumn& head, const Summary* summary, const Measure& measure) {
  if (measure.kind == Measure::kMedian || summary == nullptr) return table.add_median(head, summary, measure.column);
  SheetCell& cell = table.add(head, SheetCell::missing());
  const double value = summary->median(measure.column);
  if (summary->has_refuted_size()) {
    table.note_size(*summary);
  } else if (summary->missed_tolerance()) {
    table.note_outcome(*summary);
  } else if (measure.kind == Measure::kOverBound) {
    const bool claims_all =
        !summary->trades_off() && std::holds_alternative<CountingBound>(summary->worst.counting_bound);
    if (claims_all) cell = SheetCell::real(value);
    if (summary->worst.size_origin == SizeOrigin::kUser) {
      table.note("Not known to be universal, so the lower bounds may not apply.");
    } else if (!claims_all && summary->worst.counting_bound != BoundOfShape()) {
      table.note("Not universal, so the lower bounds do not apply.");
    }
  } else if (const Summary* baseline = summary->with(kConstruction, measure.baseline);
             baseline && baseline->comparable()) {
    if (baseline->median(measure.column) > 0) cell = SheetCell::real(value / baseline->median(measure.column));
    table.note_doubts({summary, baseline}, measure.column);
  } else {
    table.note("The baseline was not run here, or is not ranked.");
  }
  return cell;
}

std::string subject_words(const Measures& measures) {
  std::string text = joined(distinct(mapped(measures, [](const Measure& each) -> std::string {
    if (each.kind != Measure::kMedian)
      return each.kind == Measure::kOverBound ? "ratio to the lower bound" : "ratio to the baseline";
    if (each.column.featured || each.column.is_log2) return each.column.quantity().label;
    return std::array{"size", "error", "cost", "other columns"}[static_cast<int>(subject_of(each.column))];
  })));
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::vector<std::string> case_notes(const Group& summaries, const Measures& measures, const TableOptions& options) {
  auto notes = column_notes(mapped(measures, [](const Measure& each) { return &each.column; }), options.format);
  if (std::ranges::count(measures, Measure::kOverBaseline, &Measure::kind) > 0)
    notes.push_back(fmt::format("Ratios are of medians, to {} in the same conditions.", options.baseline.value_or("")));
  std::size_t most_rows = 0;
  for (const Summary* summary : summaries) most_rows = std::max(most_rows, summary->rows.size());
  if (most_rows > 1) {
    const bool with_mad = options.spread == "mad" && !is_for_programs(options.format);
    notes.push_back(fmt::format("Medians over seeds and repetitions (up to {} rows){}.", most_rows,
                                with_mad ? ", ± the median absolute deviation if it is 1% or more" : ""));
  }
  return with_general_notes(summaries, notes);
}

// A summary's notes are marked once: on the first of the `noted` that they are about, or else on the first of all.
void add_cells(Tabulator& table, const std::string& group, const Summary* summary, const Measures& band,
               const Measures& noted) {
  const auto is_home = [&](const Measure& measure, Subject subject) {
    const auto about = std::ranges::find(noted, subject, [](const Measure& each) { return subject_of(each.column); });
    return measure.head.name == (about == noted.end() ? noted.front() : *about).head.name;
  };
  bool needs_gap_named = summary == nullptr || !summary->measured();
  for (const Measure& measure : band) {
    const SheetColumn head{(group.empty() ? "" : group + ".") + measure.head.name, measure.head.heading, group};
    SheetCell& cell = add_measure(table, head, summary, measure);
    if (cell.kind == SheetCell::Kind::kEmpty && std::exchange(needs_gap_named, false))
      cell.shown = summary == nullptr ? "not run" : name_of(summary->worst.status);
    if (summary != nullptr && is_home(measure, Subject::kSize)) table.note_size(*summary);
    if (summary != nullptr && is_home(measure, Subject::kError)) table.note_outcome(*summary);
  }
}

// The constructions that go side by side; none if they get rows instead.
std::vector<Group> side_by_side(const Group& summaries, std::size_t measures, const TableOptions& options) {
  constexpr std::size_t kMostSideBySide = 10;
  constexpr std::size_t kRowsInOneFloat = 40;
  std::vector<Group> all = group_by(summaries, {kConstruction});
  // The columns that an author asks for go in one float: in rows, if they would be too many side by side.
  const bool crowds_a_float = options.format == Format::kLatex && !options.columns.empty() &&
                              measures * all.size() > kMostSideBySide && summaries.size() <= kRowsInOneFloat;
  const bool suits = all.size() > 1 && all.size() <= kMostSideBySide && varying_keys(summaries).size() > 1;
  if (options.pivot == "none" || (options.pivot == "auto" && (!suits || crowds_a_float))) all.clear();
  return all;
}

// Splits the measures so that a table stays about as wide as a terminal.
std::vector<Measures> bands_of(const Measures& measures, std::size_t constructions) {
  const std::size_t width = constructions <= 1 ? measures.size() : constructions == 2 ? 4 : constructions <= 6 ? 2 : 1;
  std::vector<Measures> bands;
  for (const Measure& measure : measures) {
    if (bands.empty() || bands.back().size() == width || measure.kind != bands.back().back().kind) bands.emplace_back();
    bands.back().push_back(measure);
  }
  return bands;
}

Sheet tidy_sheet(const Digest& digest, const Group& summaries, const Measures& measures, const TableOptions& options) {
  // A table without rows has its columns all the same.
  const ResultRow no_row;
  const Summary blank{digest, key_values(no_row, {}), {}, {}, no_row};
  Tabulator table(summaries, options, {});
  for (const Summary* summary : summaries.empty() ? Group{&blank} : summaries) {
    table.start_row(*summary);
    table.add({"status"}, SheetCell::text(name_of(summary->worst.status)));
    table.note_size(*summary);
    table.note_outcome(*summary);
    table.add({"network_kind"}, SheetCell::text(name_of(summary->worst.network_kind)));
    table.add({"size_origin"}, SheetCell::text(name_of(summary->worst.size_origin)));
    table.add({"ranked"}, SheetCell::boolean(summary->ranked()));
    table.add({"measured_rows"}, SheetCell::integer(summary->measured() ? std::ssize(summary->rows) : 0));
    for (const Measure& measure : measures) {
      if (table.has_in_row(measure.head.name)) continue;
      add_measure(table, measure.head, summary, measure);
      if (measure.kind != Measure::kMedian || digest.holds_text(measure.column)) continue;
      const Spread spread = summary->spread(measure.column);
      table.add({measure.head.name + "_min"}, SheetCell::real(spread.least));
      table.add({measure.head.name + "_max"}, SheetCell::real(spread.most));
      table.add({measure.head.name + "_mad"}, SheetCell::real(spread.mad));
    }
  }
  Sheet sheet = table.end("Cases", case_notes(summaries, measures, options));
  sheet.rows.resize(summaries.size());
  return sheet;
}

}  // namespace

std::vector<Sheet> case_sheets(const Digest& digest, const Group& summaries, const TableOptions& options) {
  const Measures measures = chosen_measures(digest, summaries, options);
  const bool for_programs = is_for_programs(options.format);
  if (for_programs && (options.pivot != "construction" || summaries.empty()))
    return {tidy_sheet(digest, summaries, measures, options)};
  if (summaries.empty()) return {};
  const std::vector<Group> constructions = side_by_side(summaries, measures.size(), options);
  const Keys across = constructions.empty() ? Keys{} : Keys{kConstruction};
  // Floats drift apart and a page is long, so each table has its own notes; in plain text the last has them for all.
  const bool apart = options.format == Format::kLatex || options.format == Format::kHtml;
  const bool is_one_table = for_programs || (options.format == Format::kLatex && !options.columns.empty());
  const std::vector<Measures> bands =
      is_one_table ? std::vector(1, measures) : bands_of(measures, constructions.size());
  Tabulator table(summaries, options, {kInputs, kOutputs, kConstruction}, across);
  const std::vector<Group> rows = group_by(summaries, table.keys());
  // Rows get a space above them when a key other than the last changes, unless most would.
  Keys outer_keys = without(varying_keys(summaries), across);
  if (!outer_keys.empty()) outer_keys.pop_back();
  const bool has_breaks = 2 * (group_by(summaries, outer_keys).size() - 1) < rows.size();
  std::vector<Sheet> sheets;
  for (const Measures& band : bands) {
    const Measures& noted = apart ? band : measures;
    const Summary* previous = rows.front().front();
    for (const Group& row : rows) {
      const Summary& first = *row.front();
      if (has_breaks && group_by({std::exchange(previous, &first), &first}, outer_keys).size() > 1) table.add_break();
      table.start_row(first);
      if (constructions.empty()) add_cells(table, "", &first, band, noted);
      for (const Group& own : constructions)
        add_cells(table, own.front()->worst.construction, first.with(kConstruction, own.front()->keys[kConstruction]),
                  band, noted);
    }
    sheets.push_back(apart || &band == &bands.back()
                         ? table.end(subject_words(band), case_notes(summaries, noted, options))
                         : table.end_part(subject_words(band)));
  }
  return sheets;
}

}  // namespace beliefbench::reporting
