#pragma once

#include <concepts>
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
#include "beliefbench/results/column_values.hpp"
#include "beliefbench/results/columns.hpp"

namespace beliefbench {

/// The columns of /runs, which has a row for each invocation.
#define BELIEFBENCH_RUN_COLUMNS(COLUMN)                                                                       \
  COLUMN(std::string, time) /* ISO 8601, UTC */                                                               \
  COLUMN(std::string, command_line)                                                                           \
  COLUMN(std::string, version)                                                                                \
  COLUMN(std::string, commit) /* empty if built without git */                                                \
  COLUMN(std::string, compiler)                                                                               \
  COLUMN(std::string, flags)                                                                                  \
  COLUMN(std::string, build_type)                                                                             \
  COLUMN(std::string, cpu)                                                                                    \
  COLUMN(std::string, simd_target)                                                                            \
  COLUMN(std::string, host)                                                                                   \
  COLUMN(std::int64_t, cores)                                                                                 \
  COLUMN(std::string, run_id)     /* unique, and unchanged by merging */                                      \
  COLUMN(std::string, build_id)   /* a hash of the program's file */                                          \
  COLUMN(std::string, machine_id) /* a hash of cpu and simd_target: a cluster's like nodes are one machine */ \
  COLUMN(std::string, study_id)   /* a hash of the whole grid, the same in each of its shards */              \
  COLUMN(std::int64_t, shard)                                                                                 \
  COLUMN(std::int64_t, shards)                                                                                \
  COLUMN(std::string, split_id)      /* a hash of how its cases were dealt to shards */                       \
  COLUMN(std::int64_t, planned_rows) /* of this shard, or of the whole study */                               \
  COLUMN(std::int64_t, missing_rows) /* those still to do: 0 once the run has finished */

/// The largest n or k of a row.
inline constexpr std::int64_t kMaxStudyBits = 10'000;

/// What a column holds until it is measured: -1, NaN or empty.
template <class Value>
Value unmeasured() {
  if constexpr (NamedValue<Value>) return kValueNames<Value>.front().first;
  if constexpr (std::same_as<Value, std::int64_t>) return -1;
  if constexpr (std::same_as<Value, double>) return std::numeric_limits<double>::quiet_NaN();
  return {};
}

#define BELIEFBENCH_FIELD(Type, name, ...) Type name = unmeasured<Type>();

/// What was asked: the settings, and the identity of all that they name.
struct Case {
  BELIEFBENCH_COLUMNS_AND_SETTINGS(BELIEFBENCH_FIELD, BELIEFBENCH_SKIP, BELIEFBENCH_SKIP, BELIEFBENCH_SKIP)
};

/// What was found, by a formula or by measuring.
struct Outcome {
  BELIEFBENCH_COLUMNS_AND_SETTINGS(BELIEFBENCH_SKIP, BELIEFBENCH_FIELD, BELIEFBENCH_SKIP, BELIEFBENCH_SKIP)
};

/// One repetition of one case.
struct ResultRow : Case, Outcome {
  BELIEFBENCH_COLUMNS_AND_SETTINGS(BELIEFBENCH_SKIP, BELIEFBENCH_SKIP, BELIEFBENCH_FIELD, BELIEFBENCH_SKIP)
};

struct RunRow {
  BELIEFBENCH_RUN_COLUMNS(BELIEFBENCH_FIELD)
};

#undef BELIEFBENCH_FIELD

/// True if the network was built and evaluated, whatever its error.
inline bool was_measured(const Outcome& outcome) {
  return outcome.status <= Status::kAboveTolerance;
}

/// The content of a results file. Later runs come later in `runs`.
struct Results {
  Table results;
  Table runs;
};

Table to_table(std::span<const ResultRow> rows);
Table to_table(std::span<const RunRow> rows);
/// A column that the table lacks counts as not measured. Throws InputError if one has the wrong type, or a value
/// outside its closed set.
std::vector<ResultRow> result_rows(const Table& table);
std::vector<RunRow> run_rows(const Table& table);

/// Has every declared column, with its declared type, and then any others that the file has. Includes the rows that
/// a running or killed study has only in its journal so far. Throws InputError on a file that is no results file.
/// `on_warning` hears of damaged lines in the journal, and of a study that is not whole.
Results read_results(const std::filesystem::path& path, const WarningHandler& on_warning = {});
/// Replaces the file atomically.
void write_results(const std::filesystem::path& path, const Results& results);

/// Keeps, for each case on each machine, the rows of the build that measured it last, and of these the last for each
/// repetition. A row that was not measured gives way to any later try of its case, and a construction that has
/// changed to the last version measured on the same target and size. `runs` stays whole.
Results newest_measurements(const Results& all);

/// The given rows of a table, in the given order.
Table select_rows(const Table& table, std::span<const std::size_t> rows);

}  // namespace beliefbench
