#include "reporting/measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/theory/lower_bounds.hpp"
#include "reporting/row_filter.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {
namespace {

Measure::Subject subject_of(const std::string& column) {
  if (column.ends_with("parameters") || column == "layers" || column == "max_width" || column == "hidden_units" ||
      column.ends_with("_bits")) {
    return Measure::kSize;
  }
  if (column.starts_with("error_") || column == "test_log_likelihood") return Measure::kError;
  return column.ends_with("seconds") || column == "peak_bytes" ? Measure::kCost : Measure::kOther;
}

// A terminal is narrow; a paper's reader has no manual at hand.
std::string heading_of_column(const std::string& column, Format format) {
  static const std::map<std::string, std::pair<std::string, std::string>> headings{
      {"parameters", {"params", "parameters"}},
      {"max_width", {"width", "width"}},
      {"log2_max_weight", {"max weight", "largest weight"}},
      {"error_tv", {"error", "error"}},
      {"error_tv_mean", {"mean error", "mean error"}},
      {"error_max_abs", {"worst entry", "worst entry"}},
      {"error_bound", {"bound", "error bound"}},
      {"error_kl", {"KL", "KL divergence"}},
      {"seconds", {"time", "time"}},
      {"build_seconds", {"build", "build time"}},
      {"eval_seconds", {"eval", "evaluation time"}},
      {"cpu_seconds", {"CPU", "CPU time"}},
      {"weight_bits", {"bits a weight", "bits per weight"}},
      {"total_bits", {"total bits", "total bits"}},
      {"peak_bytes", {"memory", "peak memory"}},
      {"test_log_likelihood", {"test LL", "test log-likelihood"}}};
  const auto found = headings.find(column);
  if (found == headings.end()) return column;
  return format == Format::kLatex ? found->second.second : found->second.first;
}

std::vector<std::string> default_columns(const Group& summaries, Format format) {
  std::vector<std::string> names{"parameters", "layers", "error_tv", "error_bound", "seconds", "peak_bytes"};
  // Programs keep the columns that they were written against.
  if (!is_for_programs(format)) names.insert(names.begin() + 2, {"max_width", "log2_max_weight"});
  if (std::ranges::any_of(summaries, [](const Summary* each) { return !each->worst.test_hash.empty(); }))
    names.emplace_back("test_log_likelihood");
  return names;
}

SheetCell weight_cell(double log2_weight) {
  constexpr double kMostPlainBits = 13;
  SheetCell cell = SheetCell::real(log2_weight);
  if (std::isnan(log2_weight)) return cell;
  return cell.shown_as(log2_weight > kMostPlainBits ? fmt::format("2^{:.0f}", log2_weight)
                                                    : significant_digits(std::exp2(log2_weight), 3));
}

// Nothing if it is too small to show in the digits of the median.
std::string deviation_words(const Spread& spread, const std::string& column) {
  const double percent = 100 * std::abs(spread.mad / spread.median);
  if (!std::isfinite(percent)) return "";
  if (column == "test_log_likelihood") return percent < 0.005 ? "" : fmt::format(" ±{:.2f}%", percent);
  return percent < 1 ? "" : fmt::format(" ±{:.0f}%", percent);
}

SheetCell ratio_cell(double value, double reference) {
  return reference > 0 ? SheetCell::real(value / reference) : SheetCell::missing();
}

}  // namespace

Measure measure_named(const Digest& digest, const std::string& name, Format format) {
  const bool words = std::holds_alternative<Column::Texts>(digest.table().at(name, field_name("columns")).values);
  return {name, heading_of_column(name, format), name, words ? Measure::kWords : Measure::kMedian, subject_of(name)};
}

std::vector<Measure> chosen_measures(const Digest& digest, const Group& summaries, const TableOptions& options) {
  const std::vector<std::string> names =
      options.columns.empty() ? default_columns(summaries, options.format) : options.columns;
  const bool is_paper = options.format == Format::kLatex;
  std::vector<Measure> measures;
  std::vector<Measure> ratios;
  for (const std::string& name : names) {
    if (std::any_of(measures.begin(), measures.end(), [&](const Measure& each) { return each.name == name; })) continue;
    const Measure& measure = measures.emplace_back(measure_named(digest, name, options.format));
    if (options.baseline && (measure.subject == Measure::kSize || measure.subject == Measure::kCost)) {
      ratios.push_back({name + "_over_baseline",
                        is_paper ? measure.heading + " / " + *options.baseline : "x " + measure.heading, name,
                        Measure::kOverBaseline});
    }
  }
  if (options.baseline && ratios.empty()) {
    throw InputError(field_name("baseline") + " divides sizes, times and memory, and " + field_name("columns") +
                     " names none of them");
  }
  if (options.lower_bound) {
    ratios.push_back(
        {"parameters_over_bound", is_paper ? "parameters / least" : "params/min", "parameters", Measure::kOverBound});
    ratios.push_back({"size_over_bound", is_paper ? "size / least" : "size/min", "size", Measure::kOverBound});
  }
  measures.insert(measures.end(), ratios.begin(), ratios.end());
  return measures;
}

std::vector<std::string> measure_notes(const std::vector<Measure>& measures, const TableOptions& options) {
  static const std::map<std::string, std::string> meanings{{"error_tv", "total variation in the worst row"},
                                                           {"error_bound", "how far that can be off, proven"},
                                                           {"seconds", "build and evaluate"},
                                                           {"test_log_likelihood", "nats a sample"}};
  const auto label = [&](const Measure& measure) {
    return is_for_programs(options.format) ? measure.name : measure.heading;
  };
  std::vector<std::string> glossary;
  std::set<std::string> ratio_notes;
  for (const Measure& measure : measures) {
    if (meanings.contains(measure.name)) glossary.push_back(label(measure) + ": " + meanings.at(measure.name));
    if (measure.kind == Measure::kOverBaseline) {
      ratio_notes.insert(
          fmt::format("Ratios are of medians, to {} in the same setting.", options.baseline.value_or("")));
    } else if (measure.name == "parameters_over_bound") {
      ratio_notes.insert(label(measure) + ": parameters over 2^k (2^n - 1), the fewest of any universal network.");
    } else if (measure.name == "size_over_bound") {
      ratio_notes.insert(label(measure) +
                         ": a shallow network's hidden units, or a deep one's layers, over the fewest that counting "
                         "parameters allows.");
    }
  }
  std::vector<std::string> notes(ratio_notes.begin(), ratio_notes.end());
  if (!is_for_programs(options.format) &&
      std::ranges::any_of(measures, [](const Measure& each) { return each.name == "error_tv"; })) {
    notes.insert(notes.begin(), kUpperLimitNote);
  }
  if (!glossary.empty()) notes.insert(notes.begin(), joined(glossary, "; ") + ".");
  return notes;
}

SheetCell value_cell(const std::string& column, double value) {
  if (column.ends_with("seconds")) return SheetCell::seconds(value);
  if (column == "peak_bytes") return SheetCell::bytes(value);
  if (column == "log2_max_weight") return weight_cell(value);
  if (column == "test_log_likelihood") return SheetCell::real(value, 5);
  if (column == "error_bound") return SheetCell::real(value, 2);
  return SheetCell::real(value, column.starts_with("error_") && value < 1e-3 ? 2 : 3);
}

MeasureReader::MeasureReader(const Digest& digest, const TableOptions& options, Annotator& annotator)
    : digest_(digest), options_(options), annotator_(annotator) {
  parse_choice(options.spread, field_name("spread"), kTableSpreads);
  if (!options.baseline) return;
  const std::vector<Group> constructions = group_by(digest.summaries(), {kConstruction});
  std::vector<std::string> names;
  names.reserve(constructions.size());
  for (const Group& group : constructions) names.push_back(group.front()->worst.construction);
  baseline_ =
      constructions[parse_choice(*options.baseline, field_name("baseline"), names)].front()->setting[kConstruction];
}

SheetCell MeasureReader::cell(const Summary& summary, const Measure& measure) {
  if (measure.kind == Measure::kMedian) return median_cell(summary, measure.column);
  if (measure.kind == Measure::kWords) {
    std::set<std::string> words;
    for (const std::size_t row : summary.rows)
      words.insert(stored_cell(digest_.table().at(measure.column).cell(row)).exact);
    words.erase("");
    return words.empty() ? SheetCell::missing() : SheetCell::text(joined({words.begin(), words.end()}, "; "));
  }
  if (!summary.comparable()) {
    return with_notes(SheetCell::missing(),
                      summary.has_refuted_size() ? annotator_.on_size(summary) : annotator_.on_outcome(summary));
  }
  return measure.kind == Measure::kOverBaseline ? over_baseline(summary, measure.column)
                                                : over_bound(summary, measure.column);
}

SheetCell MeasureReader::median_cell(const Summary& summary, const std::string& column) {
  // The time of a case that was stopped is its limit, and no measurement.
  if (!summary.measured() && subject_of(column) == Measure::kCost) return SheetCell::missing();
  const Spread spread = digest_.spread(summary, column);
  SheetCell result = value_cell(column, spread.median);
  if (std::isnan(spread.median)) return result;
  const Column& stored = digest_.table().at(column);
  if (std::holds_alternative<Column::Integers>(stored.values) && column != "peak_bytes") {
    // A count stays exact beyond 2^53.
    for (const std::size_t row : summary.rows) {
      if (stored_number(stored, row) == spread.median) result = stored_cell(stored.cell(row));
    }
  }
  if (digest_.is_under_bound(summary, column)) {
    return result.shown_as(upper_limit_text(digest_.safe_median(summary, column)));
  }
  if (column == "error_kl" && !is_for_programs(options_.format) && digest_.is_under_bound(summary, "error_tv")) {
    result.notes.insert(annotator_.footnote("No measurement: the error is too small for the evaluation to resolve."));
  }
  if (spread.least < spread.most && options_.spread == "range") {
    result.shown +=
        fmt::format(" ({} to {})", value_cell(column, spread.least).shown, value_cell(column, spread.most).shown);
  } else if (options_.spread == "mad" && column != "log2_max_weight") {
    result.shown += deviation_words(spread, column);
  }
  if (column.ends_with("seconds") && column != "cpu_seconds" && digest_.spread(summary, "waited_for_core").most > 0) {
    result.notes.insert(annotator_.footnote("Too long: the case waited for a core, as on a busy machine."));
  }
  if (column.ends_with("seconds") && digest_.spread(summary, "jobs").most > 1) {
    result.notes.insert(annotator_.footnote("Timed while other cases shared the machine."));
  }
  const char* flag = column == "error_kl" ? "kl_rests_on_dropped" : "test_rests_on_dropped";
  if ((column == "error_kl" || column == "test_log_likelihood") && digest_.spread(summary, flag).most > 0) {
    result.notes.insert(annotator_.footnote("Not exact: it rests on probabilities below the evaluator's resolution."));
  }
  return result;
}

SheetCell MeasureReader::over_baseline(const Summary& summary, const std::string& column) {
  Setting wanted = summary.setting;
  wanted[kConstruction] = baseline_;
  const Summary* baseline = digest_.find(wanted);
  if (baseline == nullptr || !baseline->comparable()) {
    return SheetCell::missing().with_note(annotator_.footnote("The baseline was not run here, or is not ranked."));
  }
  if (subject_of(column) == Measure::kCost && !(summary.measured() && baseline->measured()))
    return SheetCell::missing();
  return ratio_cell(digest_.spread(summary, column).median, digest_.spread(*baseline, column).median);
}

SheetCell MeasureReader::over_bound(const Summary& summary, const std::string& column) {
  const ResultRow& row = summary.worst;
  const auto* bound = std::get_if<CountingBound>(&row.counting_bound);
  if (row.counting_bound == BoundOfShape()) return SheetCell::missing();
  if (summary.trades_off() || !bound) {
    return SheetCell::missing().with_note(annotator_.footnote("Not universal, so the lower bounds do not apply."));
  }
  // A size that fits its 64-bit column has far fewer bits than this.
  constexpr std::int64_t kMostBits = 1000;
  if (row.n < 1 || row.k < 0 || row.n > kMostBits || row.k > kMostBits) return SheetCell::missing();
  if (column == "parameters") {
    return ratio_cell(digest_.spread(summary, column).median,
                      target_dimension(static_cast<int>(row.k), static_cast<int>(row.n)).to_double());
  }
  return ratio_cell(digest_.spread(summary, bounded_column(*bound)).median,
                    least_size(*bound, static_cast<int>(row.k), static_cast<int>(row.n), row.max_width).to_double());
}

}  // namespace beliefbench::reporting
