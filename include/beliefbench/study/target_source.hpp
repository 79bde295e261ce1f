#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/samples/samples.hpp"

namespace beliefbench {

/// A target as the user asked for it. Every function here throws InputError on a bad request or file.
struct TargetRequest {
  /// A generator, or the path of a kernel file or of a text file of samples.
  std::string target = "dirichlet";
  SampleOptions samples = {};
  double pseudocount = 0;
  /// Samples in memory, which `target` then only names.
  std::shared_ptr<const std::vector<HeldColumn>> held = nullptr;
  /// The columns that samples are matched to: see SampleChoice.
  BitColumns like = {};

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
TargetKind target_kind(const TargetRequest& request);

/// A file's own size, or nothing for a generator. With `k`, a sample file's n is that of the columns left. Reads only
/// the start of the file.
std::optional<KernelShape> own_shape(const TargetRequest& request, std::optional<int> k = std::nullopt);

struct LoadedTarget {
  Kernel kernel;
  /// Lines for standard error: word codings, dropped rows, inputs that never occur.
  std::vector<std::string> warnings;
  /// For a file of samples.
  std::optional<Samples> samples = {};
};

/// Throws Unsupported if a file has no target of this size. Only generators use the seed.
LoadedTarget load_target(const TargetRequest& request, int k, int n, std::uint64_t seed);

/// The samples of a target that is a file of them, at any width.
Samples load_target_samples(const TargetRequest& request, int k, int n);

/// Says which inputs get a uniform row in the samples' kernel; empty if none does.
std::string unseen_inputs_warning(const std::string& name, const Samples& samples);

}  // namespace beliefbench
