#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/quantity.hpp"

namespace beliefbench::tracking {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// The unit of a case's status, which is a figure whose value is a Severity and whose text is its name.
inline constexpr const char* kStatusUnit = "status";

/// History files hold these numbers, so they never change.
enum class Severity { kOk, kDoubtful, kInaccurate, kUnmeasured, kFailed };

/// True if values of the two can be held against each other.
bool are_alike(const Quantity& first, const Quantity& second);
/// True if only statistics can tell a change.
bool is_noisy(const Quantity& quantity);
/// True if any machine reproduces it.
bool is_noise_free(const Quantity& quantity);
/// False for what is not finite, and for a noisy value that has no logarithm.
bool is_usable(const Quantity& quantity, double value);
bool is_status(const Quantity& quantity);
/// 1 if a larger value is worse, otherwise -1.
double worse_sign(const Quantity& quantity);

/// What is left of the repetitions in a file that has only their aggregates.
struct Summary {
  double mean = kUnknown;
  double deviation = kUnknown;
  std::size_t count = 0;
};

/// One figure of one case.
struct Metric {
  /// Where it is used unless the criteria name the figures.
  enum Use { kEverywhere, kInComparisons, kOnRequest };

  std::string name = {};
  Quantity quantity = {"", kSeconds, Better::kLower, Noise::kTiming};
  Use use = kEverywhere;
  std::vector<double> samples = {};
  std::optional<Summary> summary = {};
  double bound = 0;       ///< How far the true value may be from the samples.
  std::string text = {};  ///< A status's name.
  /// For a CPU time: the wall times of its case that together cover the same work. It is judged in their place where
  /// cases waited for a core, so histories keep it too.
  std::vector<std::string> stands_in_for = {};
  bool waited_for_core = false;  ///< For a CPU time: the system said so.

  /// Leaves out a value that is not usable.
  void add(double value);
  std::size_t repetitions() const { return summary ? summary->count : samples.size(); }
  /// The median, taken in logarithms if it is noisy. NaN if nothing was measured.
  double typical() const;
};

Metric status_metric(Severity severity, const std::string& name);

struct MeasuredCase {
  std::string id = {};  ///< Equal for equal workloads.
  std::string name = {};
  std::string machine = {};
  std::string message = {};                         ///< Why it has no timings.
  bool single_threaded = false;                     ///< False if that is not known.
  std::map<std::string, std::string> details = {};  ///< For its format's adapter alone.
  /// The first is its status.
  std::vector<Metric> metrics = {status_metric(Severity::kOk, "ok")};

  const Metric* find(std::string_view metric) const;
  const Metric& status() const { return metrics.front(); }
  Severity severity() const {
    return static_cast<Severity>(std::clamp(status().typical(), 0.0, static_cast<double>(Severity::kFailed)));
  }
  bool was_timed() const { return severity() < Severity::kUnmeasured; }
  /// Keeps the worst status that it is given.
  void set_status(const Metric& given, const std::string& reason);
};

/// A file of any format, in the one form that comparisons and histories use.
struct Measurements {
  std::string format = {};  ///< Its adapter's name.
  std::string source = {};  ///< For messages.
  std::string commit = {};
  std::string toolchain = {};
  /// What should be alike in a fair comparison, such as "CPU" and "compiler".
  std::map<std::string, std::string> context = {};
  double megahertz = kUnknown;
  std::vector<MeasuredCase> cases = {};
  std::vector<std::string> warnings = {};
};

/// Tells the format by the content. Throws InputError, naming the file.
Measurements read_measurements(const std::filesystem::path& path);

/// Makes one case of those that have the same id and machine, with the samples of them all.
std::vector<MeasuredCase> pooled(std::vector<MeasuredCase> cases);

}  // namespace beliefbench::tracking
