#pragma once

#include <functional>
#include <optional>

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/evaluation/evaluate.hpp"

namespace beliefbench {

/// Construction::build(), or anything in its place.
using Builder = std::function<BuiltNetwork(const Kernel& target, const BuildOptions& options)>;

/// The least w, to one part in a thousand, at which error plus bound is within build.tolerance. Bisects, so it takes
/// about a dozen evaluations and assumes that the error falls as w rises; the w returned was seen to meet the
/// tolerance. Empty if not even four times the construction's own w does, or if the construction has no w.
/// With `may_coarsen`, each evaluation is that of evaluate_as_needed().
std::optional<double> minimal_sharpness(const Builder& builder, const Kernel& target, BuildOptions build,
                                        const EvaluationOptions& evaluation, bool may_coarsen = false);

}  // namespace beliefbench
