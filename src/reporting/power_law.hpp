#pragma once

#include <optional>
#include <vector>

namespace beliefbench::reporting {

struct Observation {
  double x;
  double y;
};

/// y = coefficient x^exponent, by least squares on the logarithms.
struct PowerLaw {
  double coefficient;
  double exponent;
  /// The exponent's 95% confidence interval, from Student's t.
  double low;
  double high;
  double r_squared;
};

/// All values must be positive. Nothing if x takes fewer than three values, since an interval needs that many.
std::optional<PowerLaw> fit_power_law(const std::vector<Observation>& observations);

}  // namespace beliefbench::reporting
