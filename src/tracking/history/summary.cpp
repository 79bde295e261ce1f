#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/text.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {

namespace {

/// The series that raise no alarm, by what can be said of them.
struct QuietSeries {
  std::size_t unconfirmed = 0;
  std::size_t too_short = 0;
  std::size_t too_noisy = 0;
  std::size_t judged = 0;

  void count(const Timeline& timeline) {
    if (timeline.has_alarm() || timeline.missing_from) return;
    const Trend& trend = timeline.trend;
    const bool stands_out = !trend.changes.empty() && trend.changes.back().shape == Change::kUnconfirmed;
    const bool is_short = is_noisy(timeline.series.kind) && trend.fitted.empty();
    ++(stands_out ? unconfirmed : is_short ? too_short : trend.too_noisy ? too_noisy : judged);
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
  say(quiet.too_noisy, "series", "of timings could hide a step of the threshold's size in the noise");
  if (const auto lagging = lagging_machines(timelines); !lagging.empty())
    sentences.push_back(fmt::format("The newest commits were not measured on {}.", joined(lagging)));
  if (sentences.empty()) return {fmt::format("No alarm in {} series.", timelines.size())};
  if (alarms == 0 && quiet.judged > 0)
    sentences.push_back(fmt::format("That leaves {} series without an alarm.", quiet.judged));
  return sentences;
}

}  // namespace beliefbench::tracking
