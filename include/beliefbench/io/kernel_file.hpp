#pragma once

#include <filesystem>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/kernel.hpp"

namespace beliefbench {

/// Kernel files, as docs/formats.md describes them. Writers replace a file atomically. All throw InputError,
/// also if the kernel's error bound is over kLoosestBound.

void write_kernel_file(const std::filesystem::path& path, const Kernel& kernel);
/// Adds the attributes `error_bound`, `method` and `eval_seconds`.
void write_kernel_file(const std::filesystem::path& path, const Evaluation& evaluation);

/// Reads no values.
KernelShape read_kernel_shape(const std::filesystem::path& path);
/// Rows that miss a sum of 1 by no more than the file's precision explains are scaled to it.
Kernel read_kernel_file(const std::filesystem::path& path);

}  // namespace beliefbench
