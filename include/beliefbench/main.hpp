#pragma once

#include "beliefbench/constructions/registry.hpp"

namespace beliefbench {

/// The whole command line, on the constructions of `registry`. Returns the exit code: 0 for success, 1 for a finding
/// and 2 for bad usage or input. A study runs each case by starting the running program again, so call this from the
/// program's own main() with its own arguments.
int main(int argc, const char* const* argv, const Registry& registry);

}  // namespace beliefbench
