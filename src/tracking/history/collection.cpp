#include "tracking/history/collection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace {

/// By the commit's rank. Of a commit that was added twice, the later row stays.
template <class Row>
using ByRank = std::map<std::size_t, const Row*>;

struct SeriesValues {
  History::Series series;
  std::vector<const History::Value*> values = {};  ///< In the order of adding.
};

History::Series as_noisy(History::Series series) {
  if (Quantity quantity = series.quantity(); quantity.noise == Noise::kMemory) {
    quantity.noise = Noise::kTiming;
    series.describe(quantity);
  }
  return series;
}

/// Whether most values showed noise, and statistics can judge them all: they are enough, and have logarithms.
bool needs_statistics(const History& history, const std::vector<const History::Value*>& values) {
  std::size_t noisy = 0;
  double previous = kUnknown;
  for (const History::Value* each : values) {
    if (each->value <= 0) return false;
    if (each->value != std::exchange(previous, each->value) && is_noisy(history.series[each->series].quantity()))
      ++noisy;
  }
  return noisy >= kFewestForTrend && 2 * noisy > values.size();
}

/// A series whose id is partial joins the one that it stands for. A counter that looked free of noise in some files
/// and not in others is one series too.
std::vector<SeriesValues> whole_series(const History& history) {
  WholeIds whole_id;
  for (const History::Series& series : history.series) whole_id.add(series.format, series.case_id);
  std::vector<SeriesValues> all;
  std::map<History::Series::Key, std::size_t> places;
  std::vector<std::size_t> place_of_row;
  for (History::Series series : history.series) {
    series.case_id = whole_id(series.case_id);
    const auto [place, is_new] = places.try_emplace(as_noisy(series).key(), all.size());
    place_of_row.push_back(place->second);
    if (is_new) all.emplace_back();
    if (History::Series& known = all[place->second].series; known.quantity().noise != Noise::kMemory) known = series;
  }
  for (const History::Value& value : history.values) all[place_of_row[value.series]].values.push_back(&value);
  for (auto& [series, values] : all) {
    if (!is_noisy(series.quantity()) && needs_statistics(history, values)) series = as_noisy(series);
  }
  return all;
}

Timeline::Point point_at(const History::Entry& entry, std::size_t rank) {
  return {{entry.commit, entry.machine, entry.time, entry.source, entry.toolchain}, rank};
}

}  // namespace

std::map<std::string, std::size_t> commit_ranks(const History& history) {
  std::map<std::string, std::pair<std::int64_t, std::size_t>> places;
  for (const History::Entry& entry : history.entries)
    places.try_emplace(entry.commit, entry.time, places.size()).first->second.first = entry.time;
  std::map<std::pair<std::int64_t, std::size_t>, std::string> ordered;
  for (const auto& [commit, place] : places) ordered[place] = commit;
  std::map<std::string, std::size_t> ranks;
  for (const auto& [place, commit] : ordered) ranks.emplace(commit, ranks.size());
  return ranks;
}

std::size_t rank_of_commit(const History& history, const std::string& name, const char* field) {
  if (const auto commit = find_commit(history, name)) return commit_ranks(history).at(*commit);
  throw InputError(fmt::format(
      "{}: '{}' is not one commit of this history; name one that was measured, by at least 7 digits if it is a hash",
      field_name(field), name));
}

std::vector<Timeline> collect_timelines(const History& history, const HistoryQuery& query) {
  const std::map<std::string, std::size_t> ranks = commit_ranks(history);
  const std::size_t newest = query.base.empty() ? ranks.size() : rank_of_commit(history, query.base, "base");
  std::map<std::string, ByRank<History::Entry>> machines;
  std::vector<std::string> names;
  std::vector<std::size_t> rank_of;
  for (const History::Entry& entry : history.entries) {
    if (!machines.contains(entry.machine)) names.push_back(entry.machine);
    ByRank<History::Entry>& commits = machines[entry.machine];
    if (rank_of.emplace_back(ranks.at(entry.commit)) <= newest) commits[rank_of.back()] = &entry;
  }
  if (!query.machine.empty() && !machines.contains(query.machine))
    throw InputError(unknown_name_message(field_name("machine"), query.machine, names));
  if (!query.machine.empty() && machines.at(query.machine).empty()) {
    throw InputError(fmt::format("{}: '{}' is older than every commit that was measured on '{}'", field_name("base"),
                                 query.base, query.machine));
  }
  std::vector<Timeline> timelines;
  for (const auto& [series, values] : whole_series(history)) {
    const Quantity quantity = series.quantity();
    std::map<std::string_view, ByRank<History::Value>> by_machine;
    for (const History::Value* value : values) {
      const std::string& machine = history.entries[value->entry].machine;
      if (is_usable(quantity, value->value) && (query.machine.empty() || machine == query.machine) &&
          rank_of[value->entry] <= newest)
        by_machine[machine][rank_of[value->entry]] = value;
    }
    for (auto& [machine, kept] : by_machine) {
      Timeline& timeline = timelines.emplace_back(Timeline{std::string(machine), series, quantity});
      const ByRank<History::Entry>& commits = machines.at(timeline.machine);
      if (const auto next = commits.upper_bound(kept.rbegin()->first); next != commits.end())
        timeline.missing_from = point_at(*next->second, next->first);
      while (kept.size() > std::max<std::size_t>(query.last, 1)) kept.erase(kept.begin());
      for (const auto& [rank, value] : kept) {
        timeline.points.push_back(
            {point_at(history.entries[value->entry], rank).entry, rank, value->value, value->bound, value->text});
      }
    }
  }
  std::ranges::stable_sort(timelines, {}, &Timeline::machine);
  return timelines;
}

}  // namespace beliefbench::tracking
