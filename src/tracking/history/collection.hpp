#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// Commits are ordered by their newest time, and then as they were first added.
std::map<std::string, std::size_t> commit_ranks(const History& history);

/// The rank of the commit that `name` is or abbreviates. Throws InputError, naming `field`.
std::size_t rank_of_commit(const History& history, const std::string& name, const char* field);

/// Every series on the query's machines and commits, whatever its criteria, without trends. One machine follows
/// another.
std::vector<Timeline> collect_timelines(const History& history, const HistoryQuery& query);

}  // namespace beliefbench::tracking
