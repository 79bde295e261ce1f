#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "call.hpp"
#include "convert.hpp"

namespace beliefbench::python {

/// A Python function, as (name, content hash, the function). It takes a target, tolerance, sharpness, budget and seed,
/// and returns a network, or else whether the case is unsupported and why it has none.
using NamedFunction = std::tuple<std::string, std::string, py::function>;

/// The constructions that the program has, and these functions, which `call` runs. They must outlive the registry.
Registry registry_with(const std::vector<NamedFunction>& functions, Call& call);

}  // namespace beliefbench::python
