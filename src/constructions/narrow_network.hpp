#pragma once

#include <memory>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "constructions/outline.hpp"
#include "constructions/schedule.hpp"

/// Networks of width k + n that run a schedule. `mass` is the joint, and lies on the states that the schedule reaches.
namespace beliefbench::constructions {

Outline belief_outline(int k, int n, const Count& depth);

/// An edge RBM with k + n hidden units generates the roots.
std::unique_ptr<Network> belief_network(int k, std::unique_ptr<const Schedule> schedule, std::vector<double> mass,
                                        double w);

Outline feed_forward_outline(int k, int n, const Count& depth);

/// The roots are the states with x = 0, and only bits of x move. The first layer reads y alone and the last emits x
/// alone.
std::unique_ptr<Network> feed_forward_network(int k, std::unique_ptr<const Schedule> schedule, std::vector<double> mass,
                                              double w);

}  // namespace beliefbench::constructions
