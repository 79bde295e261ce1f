// What a study shows by varying the threads or the sharpness of the same cases.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reporting/measures.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {

std::vector<Group> thread_series(const Digest& digest) {
  std::vector<Group> series = group_ignoring(digest.summaries(), {kThreads});
  std::erase_if(series, [](const Group& group) { return group.size() < 2; });
  return series;
}

SpeedUp speed_up(const Digest& digest, const Group& series, const Summary& summary, const std::string& column) {
  const auto fewest = std::find_if(series.begin(), series.end(), [](const Summary* each) { return each->measured(); });
  if (!summary.measured() || !summary.comparable() || !(*fewest)->comparable()) return {NAN, NAN};
  const double factor = digest.spread(**fewest, column).median / digest.spread(summary, column).median;
  return {factor, factor * static_cast<double>((*fewest)->worst.threads) / static_cast<double>(summary.worst.threads)};
}

Sheet thread_sheet(const Digest& digest, Format format) {
  const std::vector<Group> all_series = thread_series(digest);
  Group summaries;
  for (const Group& series : all_series) summaries.insert(summaries.end(), series.begin(), series.end());
  const Framing framing(summaries, format, {kInputs, kOutputs, kConstruction}, {kThreads});
  Sheet sheet = framing.sheet("Threads", {{"threads"},
                                          {"seconds", "time", "build and evaluate"},
                                          {"speed_up", "speed-up", "build and evaluate"},
                                          {"efficiency", "efficiency", "build and evaluate"},
                                          {"eval_seconds", "time", "evaluate"},
                                          {"eval_speed_up", "speed-up", "evaluate"},
                                          {"eval_efficiency", "efficiency", "evaluate"}});
  const TableOptions options{format};
  Annotator annotator(digest, sheet, format);
  MeasureReader reader(digest, options, annotator);
  for (const Group& series : all_series) {
    sheet.breaks.insert(sheet.rows.size());
    for (const Summary* summary : series) {
      std::vector<SheetCell> row = framing.cells(*summary);
      row.back().notes = annotator.on_all(*summary);
      row.push_back(summary->setting[kThreads].cell);
      const std::int64_t cores = digest.run_of(summary->worst).cores;
      if (cores > 0 && summary->worst.threads > cores)
        row.back().notes = {annotator.footnote("More threads than cores.")};
      for (const char* column : {"seconds", "eval_seconds"}) {
        const SpeedUp gain = speed_up(digest, series, *summary, column);
        SheetCell efficiency = SheetCell::real(gain.efficiency);
        if (std::isfinite(gain.efficiency)) efficiency.shown = fmt::format("{:.0f}%", 100 * gain.efficiency);
        row.insert(row.end(),
                   {reader.cell(*summary, measure_named(digest, column)), SheetCell::real(gain.factor), efficiency});
      }
      sheet.rows.push_back(std::move(row));
    }
  }
  sheet.notes = general_notes(digest, summaries);
  sheet.notes.insert(
      sheet.notes.begin(),
      "Speed-up is of medians, against the fewest threads measured; efficiency is its share of the ideal.");
  return sheet;
}

Sheet sharpness_sheet(const Digest& digest, Format format) {
  const Group summaries =
      those_that(digest.summaries(), [](const Summary& each) { return each.worst.asked_sharpness == "minimal"; });
  const Framing framing(summaries, format, {kInputs, kOutputs, kConstruction}, {kAskedSharpness});
  Sheet sheet = framing.sheet("The least sharpness that meets the tolerance",
                              {{"sharpness", "w", "minimal"},
                               {"log2_max_weight", "max weight", "minimal"},
                               {"error_tv", "error", "minimal"},
                               {"auto_sharpness", "w", "from the tolerance"},
                               {"auto_log2_max_weight", "max weight", "from the tolerance"},
                               {"auto_error_tv", "error", "from the tolerance"}});
  const TableOptions options{format};
  Annotator annotator(digest, sheet, format);
  MeasureReader reader(digest, options, annotator);
  for (const Summary* minimal : summaries) {
    Setting usual = minimal->setting;
    usual[kAskedSharpness] = {SheetCell::text("auto")};
    std::vector<SheetCell> row = framing.cells(*minimal);
    row.back().notes = annotator.on_size(*minimal);
    for (const Summary* summary : {minimal, digest.find(usual)}) {
      for (const char* column : {"sharpness", "log2_max_weight", "error_tv"}) {
        row.push_back(summary == nullptr ? SheetCell::missing() : reader.cell(*summary, measure_named(digest, column)));
      }
      if (summary != nullptr) row.back().notes = annotator.on_outcome(*summary);
    }
    sheet.rows.push_back(std::move(row));
  }
  sheet.notes = general_notes(digest, summaries);
  return sheet;
}

}  // namespace beliefbench::reporting
