#pragma once

#include "beliefbench/tracking/timeline.hpp"
#include "render/dashboard.hpp"

namespace beliefbench::tracking {

/// Where a commit's name leads, by an address with {} for it.
std::string commit_address(std::string pattern, const std::string& commit);
/// "+31%", "×40.0", "÷500", a difference where a ratio says nothing, or a status.
std::string change_size_text(const Timeline& timeline, const Change& change);
Dashboard::Tone tone_of(const Change& change);
bool never_changed(const Timeline& timeline);

/// Adds an axis for each machine, and a chart for each timeline, in their order.
void add_charts(Dashboard& dashboard, const std::vector<Timeline>& timelines, const std::string& commit_url);

}  // namespace beliefbench::tracking
