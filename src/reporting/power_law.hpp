#pragma once

#include <cmath>
#include <utility>
#include <vector>

namespace beliefbench::reporting {

/// Values of x and y, which must be positive.
using Observations = std::vector<std::pair<double, double>>;

/// y = coefficient x^exponent, by least squares on the logarithms.
struct PowerLaw {
  double coefficient = NAN;
  double exponent = NAN;
  double reach = NAN;  ///< Half the exponent's 95% confidence interval, from Student's t.
  double r_squared = NAN;
};

/// All NaN if x takes fewer than three values, since an interval needs that many.
PowerLaw fit_power_law(const Observations& observations);

}  // namespace beliefbench::reporting
