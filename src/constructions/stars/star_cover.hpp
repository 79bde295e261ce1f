#pragma once

#include <cstddef>
#include <vector>

#include "beliefbench/numerics/count.hpp"
#include "constructions/stars/star.hpp"

namespace beliefbench::constructions {

/// Holds each set of two or more bits once. The largest sets come first, and among those each star is the one that
/// takes the most of what is left.
std::vector<Star> star_cover(int bits);

/// The size of that cover.
std::size_t star_count(int bits);

/// 2 (log bits + 1) 2^bits / (bits + 1) - 1, which no such cover exceeds. The logarithm is rounded up to 40 binary
/// places.
Count enough_stars(int bits);

}  // namespace beliefbench::constructions
