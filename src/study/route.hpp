#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <variant>

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/study/minimal_sharpness.hpp"
#include "samples/listing.hpp"

namespace beliefbench {

/// A case takes one of two routes: through the whole kernel, or through the likelihoods of its samples alone.

/// Construction::build_from_samples(), or anything in its place.
using SampleBuilder = std::function<BuiltNetwork(const Samples& samples, const BuildOptions& options)>;
/// Which of the two it holds decides the route.
using AnyBuilder = std::variant<Builder, SampleBuilder>;

/// Throws TooLarge, naming the limit, unless there is a kernel of this size. `what` needs it.
void require_kernel(std::string_view what, KernelShape shape, std::string_view advice = {});

/// Whether the case goes without its kernel. Throws TooLarge if it is too wide to have one, and something needs it.
bool goes_by_samples(const ResultRow& row, const Blueprint& blueprint, bool target_is_samples);

AnyBuilder builder_of(const std::shared_ptr<const Construction>& construction, bool by_samples);

}  // namespace beliefbench
