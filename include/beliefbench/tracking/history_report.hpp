#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// A hash cut to the length at which people read it; any other name whole.
std::string short_commit(const std::string& commit);

/// A row for each commit of each timeline.
Sheet values_sheet(const std::vector<Timeline>& timelines);
/// A row for each change, alarms first, and then for each case that has vanished. Its notes are history_summary().
Sheet changes_sheet(const std::vector<Timeline>& timelines);
/// That sheet in a format. People get only its notes if it has no row.
std::string render_changes(const std::vector<Timeline>& timelines, Format format);
/// Sentences on the alarms, and then on all that could not be judged. They reassure only about what is left.
std::vector<std::string> history_summary(const std::vector<Timeline>& timelines);

struct DashboardOptions {
  std::string title = "Benchmark history";
  /// The http or https address of a commit, with {} for its name. Without it, commits are not links.
  std::string commit_url = {};
};

/// One HTML document that needs no other file: the standing alarms, the improvements, the cases that vanished, and a
/// chart of every series. Throws InputError if the query matches nothing, or if the address is of another form.
std::string history_dashboard(const History& history, const HistoryQuery& query = {},
                              const DashboardOptions& options = {});
/// The same from file to file, written atomically unless that would replace a file that is no page. Returns
/// history_summary().
std::vector<std::string> write_history_dashboard(const std::filesystem::path& history_file,
                                                 const std::filesystem::path& out, const HistoryQuery& query = {},
                                                 const DashboardOptions& options = {});

/// The part of the HTML report that shows a history file: its changes, and a figure for each case, those that
/// changed first. Throws InputError if the file is not a history.
Section trend_section(const std::filesystem::path& history_file, const HistoryQuery& query = {});
/// Adds that section to a page, last. If an alarm stands or a case has vanished, it is first and the page opens so.
void add_trend_section(Page& page, const std::filesystem::path& history_file, const HistoryQuery& query = {});

}  // namespace beliefbench::tracking
