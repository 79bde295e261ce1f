#pragma once

#include <string_view>

#include "beliefbench/constructions/registry.hpp"

namespace beliefbench {

/// Offers "file:PATH": the network in that file, whatever the target. A study knows it by its weights, not its path.
void add_network_files(Registry& registry);

/// For a construction that has no smaller form. Throws Unsupported unless the network fits the target and the budget.
void require_fit(const Network& network, const Kernel& target, const BuildOptions& options);

inline constexpr std::string_view kNetworkFilePrefix = "file:";

}  // namespace beliefbench
