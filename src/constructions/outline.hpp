#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "beliefbench/constructions/construction.hpp"

namespace beliefbench::constructions {

/// Directed layers of one width in a row.
struct Stretch {
  Count width;
  Count layers = 1;
};

/// The shape of a network at any size. A construction states it once; its counts, its sharpness and what a budget buys
/// all follow.
struct Outline {
  int k = 0;
  /// Absent in a feed-forward network.
  std::optional<Count> rbm_hidden;
  /// The RBM's visible layer, or else k.
  Count top_width;
  std::vector<Stretch> stretches;
};

ClosedForm closed_form_of(const Outline& outline);

/// Fills in the counts, with every parameter free, and `joint`. The credit starts as this project's.
Blueprint blueprint_of(const Outline& outline, NetworkShape shape);

/// The w of the options, or else log(2U / tolerance) for U units that are not inputs. Each unit then departs from its
/// ideal with probability at most exp(-w), and a union bound keeps the total variation under the tolerance.
/// Conditioning a joint on y magnifies errors by up to 2^(k+1), so its tolerance is divided by that.
double choose_sharpness(const Outline& outline, const BuildOptions& options);

/// The same, where only some units can depart from their ideal.
double sharpness_for_units(const Count& units, const BuildOptions& options);

/// The outline of a network with some number of steps: layers, units or states.
using Sizing = std::function<Outline(std::size_t steps)>;

/// The most steps, up to `most`, that the budget pays for. Throws Unsupported if that is fewer than `least`.
std::size_t affordable_steps(std::string_view name, const BuildOptions& options, std::size_t least, std::size_t most,
                             const Sizing& sizing);

/// For a construction of one size only. Throws Unsupported if the budget does not pay for it.
void require_affordable(std::string_view name, const BuildOptions& options, const Outline& outline);

/// For a network in which every parameter is free.
BuiltNetwork built_from(std::unique_ptr<Network> network, const Outline& outline, double sharpness);

}  // namespace beliefbench::constructions
