#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/sheet_formats.hpp"
#include "reporting/findings.hpp"
#include "reporting/notes.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {
namespace {

constexpr std::size_t kTerminalColumns = 100;

/// The parts of the summary. People get a table of each, and programs one with a row for each case.
class SummaryTables {
 public:
  SummaryTables(const Ranking& ranking, Format format)
      : ranking_(ranking), options_{.format = format, .spread = "none"} {
    for (const Group& size : ranking.sizes) {
      append(cases_, size);
      append(rounded_, ranking.fewest_bits(*size.front()));
    }
  }

  std::vector<Sheet> sheets() const {
    if (is_for_programs(options_.format)) return {for_programs()};
    return those_that<Sheet>({by_shape(), sizes(), bits()}, [](const Sheet& each) { return !each.rows.empty(); });
  }

 private:
  SheetCell& add(Tabulator& table, const Summary* summary, const ColumnSpec& column, const std::string& heading = "",
                 const std::string& group = "") const {
    SheetColumn head = head_of(column, Format::kLatex);
    if (!heading.empty()) head.heading = heading;
    head.group = group;
    SheetCell& cell = table.add_median(head, summary, column);
    if (options_.format != Format::kLatex) cell.shown = grouped_digits(cell.shown);
    return cell;
  }

  void add_ratio(Tabulator& table, const Summary* summary, const ColumnSpec& ratio,
                 const std::string& group = "") const {
    const bool applies = summary != nullptr && summary->ranked() && summary->is_universal();
    add(table, applies ? summary : nullptr, ratio, "ratio", group);
  }

  void note_caveats(Tabulator& table, const Summary& summary) const {
    // A terminal has the reason once, in the findings.
    if (!summary.ranked() && options_.format == Format::kText) return table.note("Not ranked.");
    table.note_size(summary);
    table.note_outcome(summary);
    if (summary.ranked() && !summary.is_universal())
      table.note("It is " + universality_of(summary) + ", so it is compared with no lower bound here.");
  }

  template <class AddCells>
  Tabulator rows_of_cases(AddCells add_cells) const {
    Tabulator table(cases_, options_, {kConstruction});
    for (const Group& size : ranking_.sizes) {
      if (&size != &ranking_.sizes.front()) table.add_break();
      for (const Summary* summary : size) {
        table.start_row(*summary);
        note_caveats(table, *summary);
        add_cells(table, *summary);
      }
    }
    return table;
  }

  void add_entry(Tabulator& table, const Summary* summary, const std::string& group) const {
    table.add({"construction", "", group}, words_cell(summary ? summary->worst.construction : ""));
    if (summary != nullptr) note_caveats(table, *summary);
    add(table, summary, column::parameters, "params", group);
    add_ratio(table, summary, column::parameters_over_bound, group);
  }

  Sheet by_shape() const {
    Tabulator table(cases_, options_, {}, {kConstruction});
    Group shown;
    for (const Group& size : ranking_.sizes) {
      if (!shown.empty()) table.add_break();
      for (const ShapeContest& contest : shape_contests(size)) {
        table.start_row(*size.front());
        table.add({.name = "shape", .is_key = true}, SheetCell::text(contest.title));
        add_entry(table, contest.papers, "the paper's");
        add_entry(table, contest.smallest.front(), "the smallest here");
        if (contest.smallest.size() > 1) table.note("Within 1%, " + listed(names_of(contest.smallest)) + " tie.");
        if (contest.papers != nullptr) shown.push_back(contest.papers);
        shown.push_back(contest.smallest.front());
      }
    }
    const std::vector<std::string> joint = names_of(those_that(shown, [](const Summary* each) {
      return each->worst.k > 0 && each->worst.network_kind == NetworkKind::kJoint;
    }));
    return table.end("Parameters by shape",
                     distinct({"Ratio: the weights and biases over their lower bound, 2^k (2^n - 1).",
                               joint.empty() ? ""
                                             : "At k > 0 this project reads the kernel from a joint distribution "
                                               "over n + k bits for " +
                                                   listed(joint) + "."}));
  }

  void add_sizes(Tabulator& table, const Summary& summary) const {
    add(table, &summary, column::parameters);
    add_ratio(table, &summary, column::parameters_over_bound);
    for (const ColumnSpec* size : {&column::layers, &column::max_width}) add(table, &summary, *size);
    if (rounded_.empty() && !is_for_programs(options_.format))
      add(table, &summary, column::log2_max_weight, "max weight");
    SheetCell& error = add(table, &summary, column::error_tv);
    if (!summary.measured()) error.shown = name_of(summary.worst.status);
    add(table, &summary, column::seconds);
  }

  std::vector<std::string> size_notes() const {
    const bool has_limit =
        std::ranges::any_of(cases_, [](auto* each) { return each->is_under_bound(column::error_tv); });
    return distinct(
        {"Ratio: the parameters over their lower bound. Width: the widest layer. Error: the total variation "
         "from the target, at the worst input. Time: for this program to build and evaluate it exactly, "
         "which says nothing about its shape.",
         has_limit ? kUpperLimitNote : ""});
  }

  Sheet sizes() const {
    return rows_of_cases([&](Tabulator& table, const Summary& each) { add_sizes(table, each); })
        .end("Every construction", size_notes());
  }

  void add_bits(Tabulator& table, const Summary& summary) const {
    const auto found = std::ranges::find_if(
        rounded_, [&](const Summary* each) { return each->with(kPrecision, summary.keys[kPrecision]) == &summary; });
    const Summary* rounded = found == rounded_.end() ? nullptr : *found;
    table.add(head_of(column::used_precision, options_.format), words_cell(rounded ? format_of(*rounded) : ""));
    if (rounded != nullptr && rounded->worst.precision != kMinimalPrecision)
      table.note("Not from a search of all formats, so fewer bits may do.");
    add(table, rounded, column::total_bits);
    add_ratio(table, rounded, column::bits_over_bound);
    add(table, &summary, column::log2_max_weight, "max weight");
    for (const char* name : kHardwareFormats) table.add({name}, words_cell(fit_in(summary, name)));
  }

  Sheet bits() const {
    if (rounded_.empty()) return {};
    return rows_of_cases([&](Tabulator& table, const Summary& each) { add_bits(table, each); })
        .end("Bits", {"Total bits store every parameter in the cheapest format that was found to meet the tolerance. "
                      "Ratio: over their lower bound, 2^k (2^n - 1) log2(1 / (4e)) at the tolerance e. In float32 and "
                      "float64 a network overflows, or meets or misses the tolerance; one that is only said to be in "
                      "range was not evaluated there."});
  }

  Sheet for_programs() const {
    return rows_of_cases([&](Tabulator& table, const Summary& each) {
             table.add({"shape"}, words_cell(name_of(each.worst.shape)));
             table.add({"credit"}, words_cell(each.worst.credit));
             add_sizes(table, each);
             add_bits(table, each);
           })
        .end("Summary", size_notes());
  }

  const Ranking& ranking_;
  const TableOptions options_;
  Group cases_;
  Group rounded_;
};

}  // namespace

std::vector<Sheet> summary_sheets(const Ranking& ranking, Format format) {
  return SummaryTables(ranking, format).sheets();
}

std::string terms_text(const std::vector<Term>& terms) {
  std::string text;
  for (const auto& [name, meaning] : terms) text += wrapped(fmt::format("{}: {}", name, meaning), kTerminalColumns, 2);
  return text;
}

std::string summary_text(const Ranking& ranking, std::vector<Sheet> sheets) {
  Group cases;
  for (const Group& size : ranking.sizes) append(cases, size);
  std::string text = terms_text(construction_terms(cases));
  // A terminal shows what comes last.
  std::rotate(sheets.begin(), sheets.begin() + 1, sheets.end());
  for (Sheet& sheet : sheets) {
    const std::string title = wrapped(std::exchange(sheet.title, {}), kTerminalColumns, 2);
    std::string notes;
    for (std::size_t index = 0; index < sheet.footnotes.size(); ++index)
      notes += wrapped(fmt::format("[{}] {}", note_letters({index}), sheet.footnotes[index]), kTerminalColumns, 4);
    sheet.footnotes.clear();
    notes += wrapped(joined(std::exchange(sheet.notes, {}), " "), kTerminalColumns, 0);
    text += fmt::format("\n{}\n{}\n{}", title, render(sheet, Format::kText), notes);
  }
  return text + "\n" + terms_text(findings_of(ranking, true));
}

}  // namespace beliefbench::reporting
