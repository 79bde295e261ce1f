#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/samples/sample_options.hpp"

/// Text files of samples, or of patterns with a count. They are read in one pass, and only the counts are kept.
namespace beliefbench::samples {

struct Counts {
  Kernel counts;
  std::vector<std::string> warnings;
  SampleReading reading = {};
};

/// The size that the file and the options give; with `k`, n is that of the columns left.
KernelShape read_shape(const std::filesystem::path& path, const SampleOptions& options, std::optional<int> k);

Counts read_counts(const std::filesystem::path& path, const SampleOptions& options, KernelShape shape);

/// Reads `path` with the columns and the word coding that read_counts() gives `original`.
Counts read_counts_like(const std::filesystem::path& path, const std::filesystem::path& original,
                        const SampleOptions& options, KernelShape shape);

}  // namespace beliefbench::samples
