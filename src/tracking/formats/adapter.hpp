#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

struct Source {
  std::filesystem::path path;
  std::string text = {};  ///< Read once, since the file may be a pipe.
  bool is_hdf5 = false;   ///< Then it has no text.
};

/// One case on both sides of a comparison.
struct CasePair {
  const MeasuredCase& before;
  const MeasuredCase& after;
  const std::string& old_toolchain;
  const std::string& new_toolchain;
};

/// What a program prints when it is given one flag.
using AnswerTo = std::function<std::string(const char* flag)>;

/// What a program is to measure once.
struct Request {
  std::span<const MeasuredCase* const> cases;  ///< If empty, all that `filter` matches, as briefly as can be.
  const std::string& filter;
  const ProgramOptions& options;
  std::string out;
};

/// All that is particular to one file format. The parts after `read` are optional.
struct Adapter {
  const char* name = "";  ///< History files hold it.
  const char* description = "";
  bool (*recognises)(const Source& source) = nullptr;
  /// Throws InputError, to which the caller adds the name of a text file.
  Measurements (*read)(const Source& source) = nullptr;
  /// Amends or drops one case's findings, before its timings are judged.
  void (*review)(const CasePair& pair, const Criteria& criteria, std::vector<Finding>& findings) = nullptr;
  /// Why a figure means something else under the two toolchains; empty if it does not.
  std::string (*why_incomparable)(const std::string& case_name, const std::string& metric,
                                  const std::string& old_toolchain, const std::string& new_toolchain) = nullptr;
  /// The id that the case would have if it had ended before its workload was known.
  std::string (*partial_id)(const std::string& id) = nullptr;
  /// Whether a program writes this format, and how to make it do so.
  bool (*is_writer)(const AnswerTo& answer) = nullptr;
  std::vector<std::string> (*arguments)(const Request& request) = nullptr;
};

/// In the order in which they are tried.
std::span<const Adapter> adapters();
/// A blank one if there is none.
Adapter adapter_named(const std::string& name);

Measurements read_source(const Source& source);

/// Its message, without the code in brackets with which the JSON library starts its own.
std::string json_cause(const std::exception& error);

/// Like nodes of a cluster are one machine, so the host counts only if the CPU is unknown.
inline std::string machine_name(const std::string& cpu, const std::string& simd_target, const std::string& host) {
  return cpu.empty() ? host : simd_target.empty() ? cpu : cpu + " (" + simd_target + ")";
}

/// Lets a partial id stand for the last whole one that it was shown.
class WholeIds {
 public:
  void add(const std::string& format, const std::string& id);
  const std::string& operator()(const std::string& id) const { return wholes_.contains(id) ? wholes_.at(id) : id; }

 private:
  std::map<std::string, std::string> wholes_;
};

}  // namespace beliefbench::tracking
