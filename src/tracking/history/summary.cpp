#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "numerics/median.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

/// A machine that stopped reporting has no newer commit from which its cases could be missing.
std::vector<std::string> lagging_machines(const std::vector<Timeline>& timelines) {
  std::map<std::string, std::int64_t> times;
  std::int64_t newest = 0;
  for (const Timeline& each : timelines) {
    times[each.machine] = std::max(times[each.machine], each.points.back().entry.time);
    newest = std::max(newest, times[each.machine]);
  }
  std::vector<std::string> lagging;
  for (const auto& [machine, time] : times) {
    if (format_date(time) != format_date(newest))
      lagging.push_back(fmt::format("{} (since {})", machine, format_date(time)));
  }
  return lagging;
}

}  // namespace

HistorySummary history_summary(const std::vector<Timeline>& timelines) {
  enum Standing { kUnknownKind, kUnconfirmed, kTooShort, kQuietTiming, kQuietFigure };
  std::map<Standing, std::size_t> counts;
  std::vector<double> hidden_steps;
  std::size_t alarms = 0;
  for (const Timeline& timeline : timelines) {
    const Trend& trend = timeline.trend;
    alarms += std::ranges::count_if(trend.changes, &Change::is_alarm);
    if (timeline.has_alarm() || timeline.missing_from) continue;
    if (!trend.changes.empty() && trend.changes.back().shape == Change::kUnconfirmed) {
      ++counts[kUnconfirmed];
    } else if (trend.hidden_step) {
      hidden_steps.push_back(*trend.hidden_step);
    } else if (is_noisy(timeline.quantity)) {
      ++counts[trend.fitted.empty() ? kTooShort : kQuietTiming];
    } else {
      ++counts[timeline.quantity.better == Better::kNeither ? kUnknownKind : kQuietFigure];
    }
  }
  std::vector<std::string> sentences;
  const auto say = [&](std::size_t count, std::string_view noun, const std::string& rest) {
    if (count > 0) sentences.push_back(fmt::format("{} {}.", counted(count, noun), rest));
  };
  say(alarms, "alarm", fmt::format("in {} series", timelines.size()));
  say(vanished_cases(timelines).size(), "case", "stopped being measured");
  say(counts[kUnconfirmed], "series", "stood out at the last one or two commits, which may be a spike");
  say(counts[kTooShort], "series",
      fmt::format("of timings cannot be judged yet: each needs {} commits", kFewestForTrend));
  say(counts[kUnknownKind], "series", "cannot be judged: this version does not know that kind of figure");
  if (!hidden_steps.empty()) {
    say(hidden_steps.size(), "series",
        "of timings could hide a step past the threshold in the noise, typically one of up to " +
            percent_text(median(hidden_steps)));
  }
  if (const auto lagging = lagging_machines(timelines); !lagging.empty())
    sentences.push_back(fmt::format("The newest commits were not measured on {}.", joined(lagging)));
  if (sentences.empty()) return {{fmt::format("No alarm in {} series.", timelines.size())}, true};
  if (alarms == 0 && counts[kQuietTiming] + counts[kQuietFigure] > 0) {
    sentences.push_back(fmt::format("That leaves {} and {} without an alarm.", counted(counts[kQuietTiming], "timing"),
                                    counted(counts[kQuietFigure], "other figure")));
  }
  return {sentences};
}

}  // namespace beliefbench::tracking
