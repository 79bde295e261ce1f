#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/precision.hpp"

namespace beliefbench {

/// The `fixed:B` or `float:E:M` with the fewest bits that provably meets the tolerance; nothing if none was found.
/// Unless the network is small, the search goes down only until the error is four times the tolerance, so a format
/// beyond that, in which the roundings happen to cancel, is missed. `may_coarsen` is for evaluate_as_needed().
std::optional<Precision> minimal_precision(const std::shared_ptr<const Network>& network, const Kernel& target,
                                           double tolerance, const EvaluationOptions& evaluation = {},
                                           bool may_coarsen = true);

/// The same among `fixed:B` alone.
std::optional<std::int64_t> minimal_bits(const std::shared_ptr<const Network>& network, const Kernel& target,
                                         double tolerance, const EvaluationOptions& evaluation = {},
                                         bool may_coarsen = true);

}  // namespace beliefbench
