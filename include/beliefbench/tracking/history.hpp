#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/tracking/criteria.hpp"
#include "beliefbench/tracking/measurements.hpp"

namespace beliefbench::tracking {

/// The content of a history file; docs/history.md describes it. Rows are only ever added.
struct History {
  /// One file that was added, for one machine.
  struct Entry {
    std::string commit;
    std::string machine;
    std::int64_t time = 0;  ///< Seconds since 1970, which order the commits.
    std::string source;
    std::string toolchain;
    std::string context = {};  ///< That of the measurements, as a JSON object.
    double megahertz = kUnknown;
  };
  /// It keeps the file's words, so that a kind of figure from a later release is written back as it was.
  struct Series {
    std::string case_id;
    std::string case_name;
    std::string metric;
    std::string format;
    std::string kind = {};
    std::string unit = {};
    std::string better = {};
    std::string stands_in_for = {};  ///< For a CPU time, the names of its wall times, with commas between.
    std::int64_t on_request = 0;     ///< 1 if it was kept only to stand in for those.

    using Key = std::array<std::string, 6>;
    /// A case may change its name, and stay the same series.
    Key key() const { return {case_id, metric, format, kind, unit, better}; }
    /// Neither way is better if the words are unknown.
    Quantity quantity() const;
    void describe(const Quantity& quantity);
    std::vector<std::string> wall_times() const;
  };
  struct Value {
    std::int64_t entry = 0;
    std::int64_t series = 0;
    double value = 0;
    double bound = 0;
    std::string text;
  };

  std::vector<Entry> entries;
  std::vector<Series> series;
  std::vector<Value> values;
};

/// False also for a file that is missing, or too damaged to say what it is.
bool is_history_file(const std::filesystem::path& path);
/// Throws InputError if the file is not a sound history.
History read_history(const std::filesystem::path& path);
/// Replaces the file atomically.
void write_history(const std::filesystem::path& path, const History& history);

/// What is left empty is taken from the measurements. A commit that is already there keeps its time; a new one comes
/// after all others.
struct Placement {
  std::string commit = {};
  std::string machine = {};
  std::optional<std::int64_t> time = {};
  bool pool = false;  ///< The files repeat the measurement of one commit: a figure is the median of them all.
};

/// Adds the typical value of each figure that the criteria select, and of the CPU times that stand in for those.
/// Returns their number.
std::size_t add_measurements(History& history, const Measurements& measurements, const Placement& placement,
                             const Criteria& criteria);

struct Addition {
  History::Entry entry;
  std::size_t figures = 0;
  std::vector<std::string> warnings;
};

/// The same from files to a history file, which is made if need be. Either all are added, or none is.
std::vector<Addition> add_to_history(const std::filesystem::path& path, const std::vector<std::filesystem::path>& files,
                                     const Placement& placement = {}, const Criteria& criteria = {});

/// The full name of the commit that `name` is or abbreviates, if the history has exactly one such.
std::optional<std::string> find_commit(const History& history, const std::string& name);

/// Reads ISO 8601, as in 2024-05-17T09:30:00+02:00, or seconds since 1970. Throws InputError, naming `option`.
std::int64_t parse_time(const std::string& text, const std::string& option);
std::string format_time(std::int64_t time);
/// The day, in UTC.
std::string format_date(std::int64_t time);

}  // namespace beliefbench::tracking
