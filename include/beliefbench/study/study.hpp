#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/study/settings.hpp"

namespace beliefbench {

/// Where a study stands, and the row that it is at.
struct StudyProgress {
  const ResultRow& row;
  /// Whether the row is complete and safe on the disk. Until then it has only its settings.
  bool is_finished = false;
  std::size_t rows_done = 0;
  std::size_t rows = 0;
  double seconds = 0;
  double seconds_left = 0;
  /// Whether the row has run seconds past its forecast. `seconds_left` is then only that of the other rows.
  bool is_overdue = false;
};

/// The running program, even after a rebuild has replaced the file at its path.
inline constexpr const char* kThisProgram = "/proc/self/exe";
/// The one argument that a worker is started with.
inline constexpr const char* kWorkerArgument = "internal-case";

/// Callbacks are optional, and are called on the caller's thread.
struct StudyOptions {
  /// Lists, such as {{"construction", "gray,tree"}, {"n", "2..8"}}. They override each grid of the file.
  Settings settings = {};
  std::optional<std::filesystem::path> file = {};
  /// The path of the program that measures each case in a process of its own: `beliefbench`, or one with the same
  /// constructions that answers kWorkerArgument by calling serve_case(). Its file identifies the build.
  std::filesystem::path worker = {};
  /// For the file's record of this run.
  std::vector<std::string> command_line = {};

  WarningHandler on_warning = {};
  /// Gets one line on what is left to do, before the first case.
  std::function<void(const std::string&)> on_start = {};
  /// Called about twenty times a second while a case runs, and with each finished row.
  std::function<void(const StudyProgress&)> on_progress = {};
  /// Once it answers true, the running case is dropped and the file is saved.
  std::function<bool()> stop_requested = {};

  /// By a construction's name, a program and its arguments that stand in for `worker`, such as an interpreter.
  std::map<std::string, std::vector<std::string>> own_workers = {};
};

struct PlannedCase {
  /// Its settings and closed-form counts. It has a status if it would not be started.
  ResultRow row;
  std::int64_t rows_to_do = 0;
  /// Rough forecasts for one repetition on one core; 0 where there is none.
  double expected_seconds = 0;
  double expected_bytes = 0;
};

struct StudyPlan {
  std::filesystem::path out;
  std::vector<PlannedCase> cases;
};

/// What run_study() would do now. Reads and checks everything, and changes nothing.
StudyPlan plan_study(const StudyOptions& options, const Registry& registry);

struct StudyResult {
  std::filesystem::path out;
  /// The rows of this study or shard, new and old.
  Results results;
  std::int64_t failed_rows = 0;
  /// Those that a stop left undone.
  std::int64_t missing_rows = 0;
};

/// Makes the rows that the results file lacks. The same call goes on after a stop, an error or a kill.
StudyResult run_study(const StudyOptions& options, const Registry& registry);

/// A worker's whole life: takes one case from the study that started it, measures it, and replies with the row.
void serve_case(const Registry& registry);

}  // namespace beliefbench
