#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "beliefbench/text/parse.hpp"
#include "render/sheet_formats.hpp"
#include "reporting/measures.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

using Measures = std::vector<Measure>;

// A summary's notes are marked once: on the first measure that they are about, or else on the first of all.
std::string home_of_notes(const Measures& measures, Measure::Subject subject) {
  const auto about =
      std::find_if(measures.begin(), measures.end(), [&](const Measure& each) { return each.subject == subject; });
  return (about == measures.end() ? measures.front() : *about).name;
}

// Fills sheets whose footnotes are lettered as one.
class CaseWriter {
 public:
  CaseWriter(const Digest& digest, const TableOptions& options, const Measures& measures)
      : annotator_(digest, shared_, options.format),
        reader_(digest, options, annotator_),
        size_home_(home_of_notes(measures, Measure::kSize)),
        outcome_home_(home_of_notes(measures, Measure::kError)) {}

  void add_cells(std::vector<SheetCell>& row, const Summary* summary, const Measures& measures) {
    bool gap_named = false;
    for (const Measure& measure : measures) {
      SheetCell cell = summary == nullptr ? SheetCell::missing() : reader_.cell(*summary, measure);
      if (cell.kind == SheetCell::Kind::kEmpty && !gap_named && (summary == nullptr || !summary->measured())) {
        gap_named = true;
        cell.shown = summary == nullptr ? "not run" : name_of(summary->worst.status);
      }
      if (summary != nullptr && measure.name == size_home_) cell.notes.merge(annotator_.on_size(*summary));
      if (summary != nullptr && measure.name == outcome_home_) cell.notes.merge(annotator_.on_outcome(*summary));
      row.push_back(std::move(cell));
    }
  }

  const std::vector<std::string>& footnotes() const { return shared_.footnotes; }

 private:
  Sheet shared_;
  Annotator annotator_;
  MeasureReader reader_;
  std::string size_home_;
  std::string outcome_home_;
};

std::string subject_words(const Measures& measures) {
  std::vector<std::string> words;
  for (const Measure& measure : measures) {
    constexpr std::array kSubjects{"size", "error", "cost", "other columns"};
    std::string word = kSubjects[measure.subject];
    if (measure.name == "log2_max_weight") word = "largest weight";
    if (measure.name == "test_log_likelihood") word = "test log-likelihood";
    if (measure.kind == Measure::kOverBaseline) word = "ratio to the baseline";
    if (measure.kind == Measure::kOverBound) word = "ratio to the lower bound";
    if (std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
  }
  std::string text = joined(words);
  text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::vector<std::string> case_notes(const Digest& digest, const Group& summaries, const Measures& measures,
                                    const TableOptions& options) {
  std::vector<std::string> notes = measure_notes(measures, options);
  std::size_t most_rows = 0;
  for (const Summary* summary : summaries) most_rows = std::max(most_rows, summary->rows.size());
  if (most_rows > 1) {
    const bool with_mad = options.spread == "mad" && !is_for_programs(options.format);
    notes.push_back(fmt::format("Medians over seeds and repetitions (up to {} rows){}.", most_rows,
                                with_mad ? ", ± the median absolute deviation if it is 1% or more" : ""));
  }
  for (std::string& note : general_notes(digest, summaries)) notes.push_back(std::move(note));
  return notes;
}

// Rows get a space above them when one of the `keys` changes.
void break_on_change(Sheet& sheet, const Summary& summary, const Summary* previous, const Keys& keys) {
  if (previous == nullptr) return;
  const auto differs = [&](Key key) { return summary.setting[key] != previous->setting[key]; };
  if (std::any_of(keys.begin(), keys.end(), differs)) sheet.breaks.insert(sheet.rows.size());
}

// One row for each setting, and within it one column for each construction and measure. With a single entry in
// `constructions`, that is null, the construction is part of the setting.
Sheet band_sheet(const Digest& digest, const Group& summaries, const Group& constructions, const Measures& band,
                 Format format, CaseWriter& writer) {
  const bool pivoted = constructions.front() != nullptr;
  const Framing framing(summaries, format, pivoted ? Keys{kInputs, kOutputs} : Keys{kInputs, kOutputs, kConstruction},
                        pivoted ? Keys{kConstruction} : Keys{});
  Sheet sheet = framing.sheet(subject_words(band), {});
  for (const Summary* construction : constructions) {
    for (const Measure& measure : band) {
      const std::string group = pivoted ? construction->worst.construction : "";
      sheet.columns.push_back({pivoted ? group + "." + measure.name : measure.name, measure.heading, group});
    }
  }
  Keys outer_keys = varying_keys(summaries);
  if (pivoted) outer_keys = keys_except(outer_keys, {kConstruction});
  if (!outer_keys.empty()) outer_keys.pop_back();
  const Summary* previous = nullptr;
  for (const Group& group : group_by(summaries, framing.keys)) {
    break_on_change(sheet, *group.front(), previous, outer_keys);
    previous = group.front();
    std::vector<SheetCell> row = framing.cells(*previous);
    for (const Summary* construction : constructions) {
      Setting setting = previous->setting;
      if (pivoted) setting[kConstruction] = construction->setting[kConstruction];
      writer.add_cells(row, digest.find(setting), band);
    }
    sheet.rows.push_back(std::move(row));
  }
  if (2 * sheet.breaks.size() >= sheet.rows.size()) sheet.breaks.clear();
  return sheet;
}

// The constructions that go side by side, each as one of its summaries; a single null if they get rows instead.
Group pivot_constructions(const Group& summaries, const std::string& pivot) {
  constexpr std::size_t kMostSideBySide = 10;
  Group constructions;
  for (const Group& group : group_by(summaries, {kConstruction})) constructions.push_back(group.front());
  const bool suits =
      constructions.size() > 1 && constructions.size() <= kMostSideBySide && varying_keys(summaries).size() > 1;
  return pivot == "construction" || (pivot == "auto" && suits) ? constructions : Group{nullptr};
}

// Splits the measures so that a table stays about as wide as a terminal.
std::vector<Measures> bands_of(const Measures& measures, std::size_t constructions) {
  std::size_t width = constructions <= 2 ? 4 : constructions <= 6 ? 2 : 1;
  if (constructions == 1) width = measures.size();
  std::vector<Measures> bands;
  for (const Measure& measure : measures) {
    const bool new_kind =
        !bands.empty() && measure.kind >= Measure::kOverBaseline && measure.kind != bands.back().back().kind;
    if (bands.empty() || bands.back().size() == width || new_kind) bands.emplace_back();
    bands.back().push_back(measure);
  }
  return bands;
}

Sheet tidy_sheet(const Digest& digest, const Group& summaries, Measures measures, const TableOptions& options) {
  const Framing framing(summaries, options.format, {});
  Sheet sheet = framing.sheet("Cases", {{"status"}, {"network_kind"}, {"size_origin"}, {"ranked"}, {"measured_rows"}});
  std::erase_if(measures, [&](const Measure& measure) {
    return std::any_of(sheet.columns.begin(), sheet.columns.end(),
                       [&](const auto& each) { return each.name == measure.name; });
  });
  for (const Measure& measure : measures) {
    sheet.columns.push_back({measure.name});
    if (measure.kind != Measure::kMedian) continue;
    for (const char* suffix : {"_min", "_max", "_mad"}) sheet.columns.push_back({measure.name + suffix});
  }
  Annotator annotator(digest, sheet, options.format);
  MeasureReader reader(digest, options, annotator);
  for (const Summary* summary : summaries) {
    const ResultRow& worst = summary->worst;
    std::vector<SheetCell> row = framing.cells(*summary);
    row.insert(row.end(),
               {with_notes(SheetCell::text(name_of(worst.status)), annotator.on_all(*summary)),
                SheetCell::text(name_of(worst.network_kind)), SheetCell::text(name_of(worst.size_origin)),
                SheetCell::boolean(summary->ranked()),
                SheetCell::integer(summary->measured() ? static_cast<std::int64_t>(summary->rows.size()) : 0)});
    for (const Measure& measure : measures) {
      const bool empty = row.emplace_back(reader.cell(*summary, measure)).kind == SheetCell::Kind::kEmpty;
      if (measure.kind != Measure::kMedian) continue;
      const Spread spread = digest.spread(*summary, measure.column);
      for (const double value : {spread.least, spread.most, spread.mad}) {
        row.push_back(empty ? SheetCell::missing() : SheetCell::real(value));
      }
    }
    sheet.rows.push_back(std::move(row));
  }
  sheet.notes = case_notes(digest, summaries, measures, options);
  return sheet;
}

}  // namespace

std::vector<Sheet> case_sheets(const Digest& digest, const Group& summaries, const TableOptions& options) {
  const Measures measures = chosen_measures(digest, summaries, options);
  const bool for_programs = is_for_programs(options.format);
  if (for_programs && (options.pivot != "construction" || summaries.empty()))
    return {tidy_sheet(digest, summaries, measures, options)};
  if (summaries.empty()) return {};
  Group constructions = pivot_constructions(summaries, options.pivot);
  // LaTeX floats drift apart, so each carries its own notes; otherwise the last table has them for all.
  const bool apart = options.format == Format::kLatex;
  // The columns that an author asks for go in one float: in rows, if they would be too many side by side.
  constexpr std::size_t kMostFloatColumns = 10;
  const bool is_one_float = apart && !options.columns.empty();
  if (is_one_float && options.pivot == "auto" && measures.size() * constructions.size() > kMostFloatColumns &&
      summaries.size() <= kRowsInOneFloat) {
    constructions = {nullptr};
  }
  const std::vector<Measures> bands =
      for_programs || is_one_float ? std::vector<Measures>{measures} : bands_of(measures, constructions.size());
  CaseWriter common_writer(digest, options, measures);
  std::vector<Sheet> sheets;
  for (const Measures& band : bands) {
    CaseWriter own_writer(digest, options, band);
    CaseWriter& writer = apart ? own_writer : common_writer;
    Sheet& sheet = sheets.emplace_back(band_sheet(digest, summaries, constructions, band, options.format, writer));
    if (!apart && sheets.size() < bands.size()) continue;
    sheet.footnotes = writer.footnotes();
    sheet.notes = case_notes(digest, summaries, apart ? band : measures, options);
  }
  return sheets;
}

}  // namespace beliefbench::reporting
