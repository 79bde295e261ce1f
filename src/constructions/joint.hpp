#pragma once

#include <vector>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench::constructions {

/// The distribution of (y, x) with y uniform, at index y + 2^k x.
std::vector<double> joint_mass(const Kernel& target);

}  // namespace beliefbench::constructions
