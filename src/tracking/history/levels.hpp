#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "beliefbench/tracking/changes.hpp"

namespace beliefbench::tracking {

/// Trends with their noise, fit and swings, but no changes yet. Each series is cleared of spikes and cut into pieces,
/// and a piece that may still be noise joins its neighbour.
std::vector<Trend> fit_levels(std::span<const NoisySeries> all);

/// Whether a change, as a logarithm, is larger than any spike that a shared machine makes of a steady timing.
bool is_beyond_spikes(double change);

/// Of the values in the piece that holds `index`, the one nearest to the fit there.
double measured_level(const Trend& trend, std::span<const double> values, std::size_t index);

/// A change for the worse has recovered if the figure is back at the `newest` point, or was before it worsened anew.
void mark_recoveries(std::vector<Change>& changes, std::size_t newest,
                     const std::function<bool(std::size_t from, std::size_t to)>& is_back);

}  // namespace beliefbench::tracking
