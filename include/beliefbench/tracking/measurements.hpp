#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench::tracking {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

enum class MetricKind {
  kTime,    ///< Noisy, and less is better.
  kRate,    ///< Noisy, and more is better.
  kAmount,  ///< Noisy, less is better, and in no known unit.
  kMemory,
  kCount,
  kError,
  kStatus,  ///< Its value is the status's severity.
};

/// True for the kinds that need statistics.
bool is_noisy(MetricKind kind);
/// True for the kinds that any machine reproduces.
bool is_noise_free(MetricKind kind);

/// What is left of the repetitions in a file that has only their aggregates.
struct Summary {
  double mean = kUnknown;
  double deviation = kUnknown;
  std::size_t count = 0;
};

/// One figure of one case.
struct Metric {
  std::string name = {};
  MetricKind kind = MetricKind::kTime;
  bool by_default = true;            ///< Otherwise it is used only when --metric names it.
  std::vector<double> samples = {};  ///< Finite, and above zero if the kind is noisy. Times are in seconds.
  std::optional<Summary> summary = {};
  double bound = 0;       ///< How far the true value may be from the samples.
  std::string text = {};  ///< A status's name.

  /// Leaves out a value that was not measured.
  void add(double value);
  std::size_t repetitions() const { return summary ? summary->count : samples.size(); }
  /// The median, taken in logarithms if the kind is noisy. NaN if nothing was measured.
  double typical() const;
};

struct MeasuredCase {
  std::string id = {};  ///< Equal for equal workloads.
  std::string name = {};
  std::string machine = {};
  std::string message = {};      ///< Why it has no timings.
  bool single_threaded = false;  ///< False if that is not known.
  /// How to ask its program for it again: values by flag.
  std::map<std::string, std::string> selectors = {};
  std::vector<Metric> metrics = {};
  /// True if its wall time was divided by its several threads, as Google Benchmark did before 1.9.
  bool divides_by_threads = false;

  const Metric* find(std::string_view metric) const;
  std::string status() const;
  /// Keeps the worst status that it is given.
  void set_status(const std::string& given, const std::string& reason);
  bool was_timed() const;
};

namespace status {
inline constexpr const char* kOk = "ok";
inline constexpr const char* kUnsupported = "unsupported";
inline constexpr const char* kFailed = "failed";

/// That of the statuses that have no figures but are no failure, and of any that is unknown.
inline constexpr int kUnmeasuredSeverity = 3;

/// How bad a status is, from 0 for "ok". History files hold these numbers, so they never change.
inline int severity(std::string_view name) {
  if (name == kOk) return 0;
  if (name == "unresolved") return 1;
  if (name == "above-tolerance") return 2;
  return name == kFailed ? kUnmeasuredSeverity + 1 : kUnmeasuredSeverity;
}
}  // namespace status

/// The status of a benchmark that chose not to run. The others are those of a results file.
inline constexpr const char* kSkippedStatus = "skipped";

/// A results file or a Google Benchmark file, in the one form that comparisons and histories use.
struct Measurements {
  enum Origin { kStudy, kGoogleBenchmark };

  Origin origin = kStudy;
  std::string source = {};  ///< For messages.
  std::string commit = {};
  /// What should be alike in a fair comparison, such as "CPU" and "compiler".
  std::map<std::string, std::string> context = {};
  double megahertz = kUnknown;
  std::vector<MeasuredCase> cases = {};
  /// What could not be read.
  std::vector<std::string> warnings = {};
};

/// A study's case has the id "CASE_ID/TARGET_HASH", but no hash if it ended before its target was made. Such an id
/// stands for the same case as any that starts with it.
inline bool lacks_target(std::string_view id, Measurements::Origin origin) {
  return origin == Measurements::kStudy && id.ends_with('/');
}

/// These throw InputError, naming the source.
Measurements measurements_of_study(const Results& results, const std::string& source);
Measurements parse_google_benchmark(std::string_view text, const std::string& source);
/// Tells the two kinds of file apart by their content.
Measurements read_measurements(const std::filesystem::path& path);

/// Adds the samples of another run of the same code. Throws InputError if it is of another kind, or names another
/// commit.
void pool_measurements(Measurements& all, const Measurements& more);

/// The compiler, the build type and the version of Google Benchmark, as far as they are known.
std::string toolchain_of(const Measurements& measurements);

}  // namespace beliefbench::tracking
