#pragma once

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/samples/samples.hpp"
#include "fitting/search.hpp"

namespace beliefbench::fitting {

/// The loss and the defaults for each kind of target. They check the data and the limits. A plan refers to the kernels.
SearchPlan default_plan(const Shape& shape, const Kernel& target, const FitOptions& options);
SearchPlan default_plan(const Shape& shape, const Samples& samples, const FitOptions& options);

/// The memory of one trial, without what grows with the number of samples.
double trial_bytes(const Shape& shape);

}  // namespace beliefbench::fitting
