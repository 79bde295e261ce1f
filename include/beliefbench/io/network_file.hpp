#pragma once

#include <filesystem>
#include <memory>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// Network files, as docs/formats.md describes them. Neither direction holds a deep network in memory.

/// Replaces the file atomically, or throws InputError.
void write_network_file(const std::filesystem::path& path, const Network& network);

/// A network that reads its layers from the file when they are asked for. Shapes are checked now, and each value when
/// it is read, so Network::fill() may throw InputError too.
std::unique_ptr<Network> open_network_file(const std::filesystem::path& path);

}  // namespace beliefbench
