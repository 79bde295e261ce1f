#pragma once

#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/numerics/random.hpp"

namespace beliefbench::fitting {

/// Up to this k + n, every support can be listed.
inline constexpr int kMostBitsForAllSupports = 4;

/// The kernels whose rows are uniform on their supports: one of each class under permuting and flipping the inputs, and
/// the outputs. Every architecture has those symmetries, since they only reorder and negate weights.
std::vector<Kernel> all_supports(KernelShape shape);

/// Those of them, at any size, in which the number of ones in (y, x) decides the support. Parity is the first.
std::vector<Kernel> supports_by_ones(KernelShape shape);

/// Rows that are uniform on random supports, of a random density. Half of these kernels have a random symmetry.
Kernel random_support(KernelShape shape, Random& random);

/// Random masses on the same support, from nearly even to very uneven.
Kernel with_random_masses(Kernel kernel, Random& random);

/// Scales each row to a sum of 1.
void scale_rows(Kernel& kernel);

}  // namespace beliefbench::fitting
