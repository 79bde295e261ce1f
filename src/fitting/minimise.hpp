#pragma once

#include <functional>
#include <span>

namespace beliefbench::fitting {

/// The pairs of vectors that L-BFGS remembers.
inline constexpr int kLbfgsHistory = 20;

/// Returns the value at a point, and writes the gradient.
using Differentiable = std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// Sees the start as iteration 0 and then each step, always just after the function was evaluated there. Returns false
/// to stop.
using StepObserver = std::function<bool(int iteration, std::span<const double> point, double value)>;

/// Runs libLBFGS until the observer stops it or no step lowers the value. What either callback throws is passed on.
void minimise(const Differentiable& function, std::span<const double> start, const StepObserver& observer);

}  // namespace beliefbench::fitting
