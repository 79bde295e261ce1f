// What a study shows by varying the threads or the sharpness of the same cases.
#include <fmt/format.h>

#include <cmath>

#include "reporting/notes.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"
#include "study/setting_specs.hpp"

namespace beliefbench::reporting {

SpeedUp speed_up(const Group& series, const Summary& summary, const ColumnSpec& column) {
  const auto fewest = std::ranges::find_if(series, &Summary::measured);
  if (!summary.ranked() || !(*fewest)->ranked()) return {NAN, NAN};
  const double factor = (*fewest)->median(column) / summary.median(column);
  return {factor, factor * static_cast<double>((*fewest)->worst.threads) / static_cast<double>(summary.worst.threads)};
}

Sheet thread_sheet(const Digest& digest, const TableOptions& options) {
  const std::vector<Group> all_series = those_that(group_by(digest.summaries, all_keys_but({kThreads})),
                                                   [](const Group& each) { return each.size() > 1; });
  Group summaries;
  for (const Group& series : all_series) append(summaries, series);
  Tabulator table(summaries, options, {kInputs, kOutputs, kConstruction}, {kThreads});
  for (const Group& series : all_series) {
    table.add_break();
    for (const Summary* summary : series) {
      table.start_row(*summary);
      table.note_size(*summary);
      table.note_outcome(*summary);
      table.add_key(kThreads, summary->keys[kThreads].cell);
      if (summary->run().cores > 0 && summary->worst.threads > summary->run().cores)
        table.note("More threads than cores.");
      const auto add_time = [&](const ColumnSpec& time, const std::string& prefix, const std::string& group) {
        const SpeedUp gain = speed_up(series, *summary, time);
        table.add_median({std::string(time.name), "time", group}, summary, time);
        table.add({prefix + "speed_up", "speed-up", group}, SheetCell::real(gain.factor));
        if (std::isfinite(gain.factor))
          table.note_doubts({*std::ranges::find_if(series, &Summary::measured), summary}, time);
        SheetCell& share = table.add({prefix + "efficiency", "efficiency", group}, SheetCell::real(gain.efficiency));
        if (std::isfinite(gain.efficiency)) share.shown = fmt::format("{:.0f}%", 100 * gain.efficiency);
      };
      add_time(column::seconds, "", "build and evaluate");
      add_time(column::eval_seconds, "eval_", "evaluate");
    }
  }
  const char* note =
      "Speed-up is of medians, against the fewest threads measured; efficiency is its share of the ideal.";
  return table.end("Threads", with_general_notes(summaries, {note}));
}

Sheet sharpness_sheet(const Digest& digest, const TableOptions& options) {
  const Group summaries = those_that(
      digest.summaries, [](const Summary* each) { return each->worst.asked_sharpness == kMinimalSharpness; });
  Tabulator table(summaries, options, {kInputs, kOutputs, kConstruction}, {kAskedSharpness});
  const auto add_half = [&](const Summary* summary, const std::string& prefix, const std::string& group) {
    for (const ColumnSpec* each : {&column::sharpness, &column::log2_max_weight, &column::error_tv}) {
      const SheetColumn head = head_of(*each, options.format);
      table.add_median({prefix + head.name, head.heading, group}, summary, *each);
    }
    if (summary != nullptr) table.note_outcome(*summary);
  };
  for (const Summary* minimal : summaries) {
    table.start_row(*minimal);
    table.note_size(*minimal);
    add_half(minimal, "", "minimal");
    add_half(minimal->with(kAskedSharpness, key_value(kAutoSharpness)), "auto_", "from the tolerance");
  }
  return table.end("The least sharpness that meets the tolerance", with_general_notes(summaries, {}));
}

}  // namespace beliefbench::reporting
