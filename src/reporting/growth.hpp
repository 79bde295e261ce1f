#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace beliefbench::reporting {

struct Observation {
  double x;
  double y;  ///< Positive.
};
/// In the order of x, each x once.
using Observations = std::vector<Observation>;

/// Growth is that of the largest sizes: small ones say little about the next.
inline constexpr std::size_t kFewestSizes = 3;
inline constexpr std::size_t kMostSizes = 8;

/// y = fixed + coefficient 2^(rate x), with an interval for the rate.
struct Growth {
  double rate = 0;
  double low = 0;
  double high = 0;
  double fixed = 0;
  double coefficient = 0;
  double r_squared = 0;  ///< Of the logarithms.
};

/// Of two or more counts, which have no noise: the mean rate, between the least and the greatest of any one step.
Growth growth_of_count(const Observations& counts);

/// What is known of a kind of cost before it is measured.
struct CostScale {
  double usual_noise;  ///< A relative error.
  double floor = 0;    ///< Less than this says little about growth.
};

/// Of a time or a memory, by least squares on the relative errors at the largest sizes. The fixed cost is fitted too,
/// up to a little over the least of all the costs. The interval is the 95% one by profile likelihood, widened to hold
/// the rate over any half of those sizes, since a cost may bend.
///
/// Nothing if the sizes are too few, if the largest two are not clear of the floor and of the least cost, or if the
/// interval is wider than 1.
std::optional<Growth> growth_of_cost(const Observations& costs, CostScale scale);

}  // namespace beliefbench::reporting
