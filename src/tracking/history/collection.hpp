#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// Each commit's rank: by its newest time, and then in the order of first adding.
std::map<std::string, std::size_t> commit_ranks(const History& history);

/// The timelines that the query selects, without their trends. Its `since` is not applied. Throws InputError if it
/// names a machine or a figure that the history lacks, or if it matches nothing.
std::vector<Timeline> collect_timelines(const History& history, const HistoryQuery& query);

/// The share of `alpha` that each timing gets.
double level_of_each(const std::vector<Timeline>& timelines, double alpha);

/// A study's case has an id of its own, and a benchmark is known by its name.
inline Measurements::Origin origin_of(const History::Series& series) {
  return series.case_id == series.case_name ? Measurements::kGoogleBenchmark : Measurements::kStudy;
}

/// The newest commit at which a machine measured any of the timelines. It must have one.
const History::Entry& newest_commit(const std::vector<Timeline>& timelines, const std::string& machine);

}  // namespace beliefbench::tracking
