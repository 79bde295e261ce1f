#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "numerics/median.hpp"
#include "text/flags.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

/// A case has the first of these that any of its figures has.
enum class Standing { kAlarmed, kGone, kUnconfirmed, kUnknownKind, kTooShort, kNoisy, kWaited, kQuiet };

Standing standing_of(const Timeline& timeline) {
  const Trend& trend = timeline.trend;
  const auto is_open = [](const Change& each) { return each.shape == Change::kUnconfirmed && each.excuse.empty(); };
  if (timeline.has_alarm()) return Standing::kAlarmed;
  if (timeline.missing_from) return Standing::kGone;
  if (std::ranges::any_of(trend.changes, is_open)) return Standing::kUnconfirmed;
  if (timeline.quantity.better == Better::kNeither) return Standing::kUnknownKind;
  if (is_noisy(timeline.quantity) && trend.fitted.empty()) return Standing::kTooShort;
  if (timeline.waited) return Standing::kWaited;
  return trend.hidden_step ? Standing::kNoisy : Standing::kQuiet;
}

/// On machines that stopped reporting, which have no newer commit from which their cases could be missing.
std::string sentence_on_machines(const std::vector<Timeline>& timelines) {
  std::map<std::string, std::int64_t> times;
  std::map<std::string, std::set<std::size_t>> commits;
  std::int64_t newest = 0;
  for (const Timeline& each : timelines) {
    times[each.machine] = std::max(times[each.machine], each.points.back().entry.time);
    newest = std::max(newest, times[each.machine]);
    commits[each.machine].insert({each.points.front().rank, each.points.back().rank});
  }
  std::set<std::size_t> lone_commits;
  std::vector<std::string> lagging;
  for (const auto& [machine, time] : times) {
    if (commits.at(machine).size() == 1) lone_commits.insert(*commits.at(machine).begin());
    if (format_date(time) != format_date(newest))
      lagging.push_back(fmt::format("{} (since {})", machine, format_date(time)));
  }
  if (lone_commits.size() > 1 && 2 * lone_commits.size() >= times.size()) {
    return with_flags(InputError(
        fmt::format("{} commits each have a machine of their own; if only the host's name changes, give `history add` "
                    "one name for them all with {}.",
                    lone_commits.size(), field_name("machine"))));
  }
  return lagging.empty() ? "" : fmt::format("The newest commits were not measured on {}.", joined(lagging));
}

}  // namespace

HistorySummary history_summary(const std::vector<Timeline>& timelines) {
  std::map<std::pair<std::string, std::string>, Standing> cases;
  std::map<Standing, std::vector<double>> hidden_steps;
  std::size_t alarms = 0;
  for (const Timeline& each : timelines) {
    alarms += std::ranges::count_if(each.trend.changes, &Change::is_alarm);
    Standing& standing = cases.try_emplace({each.machine, each.series.case_id}, Standing::kQuiet).first->second;
    standing = std::min(standing, standing_of(each));
    if (each.trend.hidden_step) hidden_steps[standing_of(each)].push_back(*each.trend.hidden_step);
  }
  std::map<Standing, std::size_t> counts;
  for (const auto& [name, standing] : cases) ++counts[standing];
  std::vector<std::string> sentences;
  const auto say = [&](std::size_t count, std::string_view noun, const std::string& rest) {
    if (count > 0) sentences.push_back(fmt::format("{} {}.", counted(count, noun), rest));
  };
  const auto typical_step = [&](Standing standing) {
    const std::vector<double>& steps = hidden_steps[standing];
    return steps.empty() ? "" : ", typically one of up to " + percent_text(median(steps));
  };
  say(alarms, "alarm", "in " + counted(cases.size(), "case"));
  say(vanished_cases(timelines).size(), "case", "stopped being measured");
  say(counts[Standing::kUnconfirmed], "case", "stood out at the last commits, which may be a spike");
  say(counts[Standing::kTooShort], "case",
      fmt::format("cannot be judged yet: a timing needs {} commits", kFewestForTrend));
  say(counts[Standing::kUnknownKind], "case", "cannot be judged: this version does not know a kind of figure there");
  say(counts[Standing::kWaited], "case",
      "waited for a core, which could hide a step in wall time alone" + typical_step(Standing::kWaited));
  say(counts[Standing::kNoisy], "case",
      "could hide a step past the threshold in the noise" + typical_step(Standing::kNoisy));
  if (const std::string machines = sentence_on_machines(timelines); !machines.empty()) sentences.push_back(machines);
  if (sentences.empty()) return {{fmt::format("No alarm in {}.", counted(cases.size(), "case"))}, true};
  if (alarms == 0 && counts[Standing::kQuiet] > 0)
    sentences.push_back(fmt::format("That leaves {} without an alarm.", counted(counts[Standing::kQuiet], "case")));
  return {sentences};
}

}  // namespace beliefbench::tracking
