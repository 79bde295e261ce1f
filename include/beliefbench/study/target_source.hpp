#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/samples/sample_options.hpp"

namespace beliefbench {

/// A target as the user asked for it. Every function here throws InputError on a bad request or file.
struct TargetRequest {
  /// A generator, or the path of a kernel file or of a text file of samples.
  std::string target = "dirichlet";
  SampleOptions samples = {};
  double pseudocount = 0;

  bool operator==(const TargetRequest&) const = default;
};

/// The settings other than `target` as text, for flags (after "--") and for the keys of a study file.
std::vector<std::string> target_setting_names();
std::string target_setting_help(const std::string& name);
/// `what` names the flag or key in messages.
void set_target_setting(TargetRequest& request, const std::string& name, const std::string& value,
                        const std::string& what);
std::string get_target_setting(const TargetRequest& request, const std::string& name);

/// A line if some of those settings are given to a target that they do not change.
std::vector<std::string> idle_setting_warnings(const TargetRequest& request);

enum class TargetKind { kGenerator, kKernelFile, kSampleFile };

/// Also checks a generator's parameter, and that a file can be read.
TargetKind target_kind(const std::string& target);

/// A file's own size, or nothing for a generator. With `k`, a sample file's n is that of the columns left. Reads only
/// the start of the file.
std::optional<KernelShape> own_shape(const TargetRequest& request, std::optional<int> k = std::nullopt);

struct LoadedTarget {
  Kernel kernel;
  /// Lines for standard error: word codings, dropped rows, inputs that never occur.
  std::vector<std::string> warnings;
  /// For a file of samples.
  std::optional<SampleReading> reading = {};
};

/// Throws Unsupported if a file has no target of this size. Only generators use the seed.
LoadedTarget load_target(const TargetRequest& request, int k, int n, std::uint64_t seed);

/// The raw counts of a target that is a sample file, for smooth_counts().
LoadedTarget load_target_counts(const TargetRequest& request, int k, int n);

/// The raw counts of other samples of the same variables. If the target is a sample file too, its columns are found
/// here by name where both files have a header, and its words keep their coding.
LoadedTarget load_held_out_counts(const TargetRequest& request, const std::filesystem::path& path, int k, int n);

/// Throws InputError if the test samples are the validation samples, and so would guide a choice. Their counts are
/// given if they were read.
void check_held_out_apart(const std::filesystem::path& validation, const std::filesystem::path& test,
                          const std::optional<Kernel>& validation_counts, const std::optional<Kernel>& test_counts);

}  // namespace beliefbench
