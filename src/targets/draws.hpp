#pragma once

#include "beliefbench/numerics/random.hpp"

/// Random draws made from the operations that IEEE 754 fixes to the bit. The last bit of std::log and std::exp varies
/// with the library and the CPU, and would give one target different hashes on the machines of a cluster.
namespace beliefbench::draws {

/// For a finite x above zero. Good to a few units in the last place.
double portable_log(double x);
/// For x at most zero, minus infinity included.
double portable_exp(double x);

double exponential(Random& random);
double normal(Random& random);
/// A gamma variate of a shape of at least 1, divided by a constant that depends on the shape and keeps it finite.
double scaled_gamma(Random& random, double shape);

}  // namespace beliefbench::draws
