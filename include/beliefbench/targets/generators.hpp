#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench {

/// A generator is written name[:parameter], such as "dirichlet:0.1".

std::vector<std::string> generator_names();

/// True if the text before any colon is a generator's name.
bool is_generator(std::string_view spec);

/// The one spelling of all that give the same values: "dirichlet" for "dirichlet:1.0". Throws InputError if the name or
/// the parameter is not allowed.
std::string canonical_generator(std::string_view spec);

/// The values depend on the arguments alone: not on the threads, the CPU or the standard library.
Kernel generate_target(std::string_view spec, int k, int n, std::uint64_t seed);

/// 16 hexadecimal digits that stand for a kernel's shape and values. Not cryptographic.
std::string kernel_hash(const Kernel& kernel);

}  // namespace beliefbench
