#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/results/columns.hpp"

namespace beliefbench {

/// The columns of /runs, which has a row for each invocation.
#define BELIEFBENCH_RUN_COLUMNS(INTEGER, REAL, TEXT)                                           \
  TEXT(time) /* ISO 8601, UTC */                                                               \
  TEXT(command_line)                                                                           \
  TEXT(version)                                                                                \
  TEXT(commit) /* empty if built without git */                                                \
  TEXT(compiler)                                                                               \
  TEXT(flags)                                                                                  \
  TEXT(build_type)                                                                             \
  TEXT(cpu)                                                                                    \
  TEXT(simd_target)                                                                            \
  TEXT(host)                                                                                   \
  INTEGER(cores)                                                                               \
  TEXT(run_id)     /* unique, and unchanged by merging */                                      \
  TEXT(build_id)   /* a hash of the program's file */                                          \
  TEXT(machine_id) /* a hash of cpu and simd_target: a cluster's like nodes are one machine */ \
  TEXT(study_id)   /* a hash of the whole grid, the same in each of its shards */              \
  INTEGER(shard)                                                                               \
  INTEGER(shards)                                                                              \
  TEXT(split_id)        /* a hash of how its cases were dealt to shards */                     \
  INTEGER(planned_rows) /* of this shard, or of the whole study */                             \
  INTEGER(missing_rows) /* those still to do: 0 once the run has finished */

#define BELIEFBENCH_INTEGER_FIELD(name) std::int64_t name = -1;
#define BELIEFBENCH_REAL_FIELD(name) double name = std::numeric_limits<double>::quiet_NaN();
#define BELIEFBENCH_TEXT_FIELD(name) std::string name;

/// The largest n or k of a row.
inline constexpr std::int64_t kMaxStudyBits = 10'000;

/// One repetition of one case. What was not measured is -1, NaN or empty.
struct ResultRow {
  BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_INTEGER_FIELD, BELIEFBENCH_REAL_FIELD, BELIEFBENCH_TEXT_FIELD)
};

struct RunRow {
  BELIEFBENCH_RUN_COLUMNS(BELIEFBENCH_INTEGER_FIELD, BELIEFBENCH_REAL_FIELD, BELIEFBENCH_TEXT_FIELD)
};

#undef BELIEFBENCH_INTEGER_FIELD
#undef BELIEFBENCH_REAL_FIELD
#undef BELIEFBENCH_TEXT_FIELD

/// The values of the column `status`.
namespace status {
inline constexpr const char* kOk = "ok";
inline constexpr const char* kAboveTolerance = "above-tolerance";
inline constexpr const char* kUnresolved = "unresolved";
inline constexpr const char* kUnsupported = "unsupported";
inline constexpr const char* kTooLarge = "too-large";
inline constexpr const char* kTimeout = "timeout";
inline constexpr const char* kFailed = "failed";

/// How bad a status is, from 0 for "ok". History files hold these numbers, so they never change.
int severity(std::string_view name);
/// That of the statuses that have no figures but are no failure, and of any that is unknown.
inline constexpr int kUnmeasuredSeverity = 3;
}  // namespace status

/// True if the row's network was built and evaluated, whatever its error.
bool was_measured(const ResultRow& row);

/// The content of a results file. Later runs come later in `runs`.
struct Results {
  Table results;
  Table runs;
};

Table to_table(std::span<const ResultRow> rows);
Table to_table(std::span<const RunRow> rows);
/// A column that the table lacks counts as not measured. Throws InputError if one has the wrong type.
std::vector<ResultRow> result_rows(const Table& table);
std::vector<RunRow> run_rows(const Table& table);

/// Has every declared column, with its declared type, and then any others that the file has. Includes the rows that
/// a running or killed study has only in its journal so far. Throws InputError on a file that is no results file.
/// `on_warning` hears of damaged lines in the journal.
Results read_results(const std::filesystem::path& path, const WarningHandler& on_warning = {});
/// Replaces the file atomically.
void write_results(const std::filesystem::path& path, const Results& results);

/// Keeps, for each case on each machine, the rows of the build that measured it last, and of these the last for each
/// repetition. A row that was not measured gives way to any later try of its case, and a construction that has
/// changed to its last version. `runs` stays whole.
Results newest_measurements(const Results& all);

/// The given rows of a table, in the given order.
Table select_rows(const Table& table, std::span<const std::size_t> rows);

}  // namespace beliefbench
