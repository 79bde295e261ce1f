#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/tracking/criteria.hpp"
#include "beliefbench/tracking/finding.hpp"
#include "beliefbench/tracking/history.hpp"

namespace beliefbench::tracking {

struct Comparison {
  std::string old_source = {};
  std::string new_source = {};
  std::size_t common_cases = 0;
  double alpha = kUnknown;
  std::vector<Finding> findings = {};
  std::vector<std::string> warnings = {};
  std::vector<std::string> notes = {};

  std::size_t count(Verdict verdict) const;
  /// A family whose growth changed counts once.
  std::size_t regressions() const;
  /// True if it found no regression, but could not have seen a doubling in over half of the old cases.
  bool is_blind() const;
  /// One sentence. It says how much could not be judged, and reassures only if nothing was left so.
  std::string headline(bool strict = false) const;
  /// `strict` also fails what is inconclusive or has vanished.
  bool fails(bool strict) const;
};

/// Pairs the cases and judges the figures that need no statistics; the noisy ones are left inconclusive. Throws
/// InputError if no case is in common or nothing is left to judge.
Comparison match_cases(const Measurements& before, const Measurements& after, const Criteria& criteria);

/// The whole comparison of two files' measurements, by the noise that they show.
Comparison compare(const Measurements& before, const Measurements& after, const Criteria& criteria);

/// Which commits of a history a comparison uses.
struct BaselineOptions {
  std::string machine = {};              ///< By default the one that the new measurements name.
  std::optional<std::size_t> last = {};  ///< How many of each series' newest commits to look at; by default 100.
  std::string base = {};                 ///< The commit that a branch left from; later ones are left out.
};

/// Judges each timing against one machine's commits since its last step, whose scatter gives the noise, and each other
/// figure against its newest value. `source` names the history in messages.
Comparison compare_with_history(const History& history, const std::string& source, const Measurements& after,
                                const Criteria& criteria = {}, const BaselineOptions& options = {});

/// Compares two files of one format, or a history and a file.
Comparison compare_files(const std::filesystem::path& before, const std::filesystem::path& after,
                         const Criteria& criteria = {}, const BaselineOptions& baseline = {});

/// Called after each round with the pairs of samples so far and the number of cases that are still open.
using RoundObserver = std::function<void(std::size_t pairs, std::size_t open_cases)>;

struct ProgramOptions {
  std::vector<std::string> arguments = {};  ///< For both suites, or for `beliefbench run`.
  double max_seconds = 300;                 ///< For the whole comparison.
  double sample_seconds = 0.02;             ///< The length of one sample of a suite.
  RoundObserver on_progress = {};
  /// Once it answers true, what is still open is inconclusive. Before each case has run once, Cancelled is thrown.
  std::function<bool()> stop_requested = {};
};

/// Runs two builds of a Google Benchmark suite, or of beliefbench, in turn until each verdict is clear.
Comparison compare_programs(const std::string& old_program, const std::string& new_program,
                            const Criteria& criteria = {}, const ProgramOptions& options = {});

}  // namespace beliefbench::tracking
