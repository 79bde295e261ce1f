#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "numerics/median.hpp"
#include "tracking/history/presentation.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

/// The series that raise no alarm, by what can be said of them.
struct QuietSeries {
  std::size_t unconfirmed = 0;
  std::size_t too_short = 0;
  std::vector<double> hidden_steps = {};
  std::size_t timings = 0;  ///< These and the others were judged in full.
  std::size_t others = 0;

  void count(const Timeline& timeline) {
    if (timeline.has_alarm() || timeline.missing_from) return;
    const Trend& trend = timeline.trend;
    if (!trend.changes.empty() && trend.changes.back().shape == Change::kUnconfirmed) {
      ++unconfirmed;
    } else if (trend.hidden_step) {
      hidden_steps.push_back(*trend.hidden_step);
    } else {
      ++(!is_noisy(timeline.series.kind) ? others : trend.fitted.empty() ? too_short : timings);
    }
  }
};

/// A machine that stopped reporting has no newer commit from which its cases could be missing.
std::vector<std::string> lagging_machines(const std::vector<Timeline>& timelines) {
  std::map<std::string, std::int64_t> times;
  for (const Timeline& each : timelines) times[each.machine] = std::max(times[each.machine], each.commits.back().time);
  std::int64_t newest = 0;
  for (const auto& [machine, time] : times) newest = std::max(newest, time);
  std::vector<std::string> lagging;
  for (const auto& [machine, time] : times) {
    if (format_date(time) != format_date(newest))
      lagging.push_back(fmt::format("{} (since {})", machine, format_date(time)));
  }
  return lagging;
}

}  // namespace

std::vector<std::string> history_summary(const std::vector<Timeline>& timelines) {
  std::size_t alarms = 0;
  QuietSeries quiet;
  for (const Timeline& timeline : timelines) {
    alarms += std::ranges::count_if(timeline.trend.changes, &Change::is_alarm);
    quiet.count(timeline);
  }
  std::vector<std::string> sentences;
  const auto say = [&](std::size_t count, std::string_view noun, const std::string& rest) {
    if (count > 0) sentences.push_back(fmt::format("{} {}.", counted(count, noun), rest));
  };
  say(alarms, "alarm", fmt::format("in {} series", timelines.size()));
  say(vanished_cases(timelines).size(), "case", "stopped being measured");
  say(quiet.unconfirmed, "series", "stood out at the last one or two commits, which may be a spike");
  say(quiet.too_short, "series",
      fmt::format("of timings cannot be judged yet: each needs {} commits", kFewestForTrend));
  if (!quiet.hidden_steps.empty()) {
    say(quiet.hidden_steps.size(), "series",
        fmt::format("of timings could hide a step past the threshold in the noise, typically one of up to {}",
                    percent_text(median(quiet.hidden_steps))));
  }
  if (const auto lagging = lagging_machines(timelines); !lagging.empty())
    sentences.push_back(fmt::format("The newest commits were not measured on {}.", joined(lagging)));
  if (sentences.empty()) return {fmt::format("{} in {} series.", kAllClear, timelines.size())};
  if (alarms == 0 && quiet.timings + quiet.others > 0) {
    sentences.push_back(fmt::format("That leaves {} and {} without an alarm.", counted(quiet.timings, "timing"),
                                    counted(quiet.others, "other figure")));
  }
  return sentences;
}

}  // namespace beliefbench::tracking
