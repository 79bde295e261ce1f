#include "beliefbench/model/likelihood.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "numerics/accurate_sum.hpp"

namespace beliefbench {

Likelihood log_likelihood(const Kernel& counts, const Kernel& model) {
  if (counts.k() != model.k() || counts.n() != model.n()) {
    throw InputError(fmt::format("the samples have k = {} and n = {}, but the model has k = {} and n = {}", counts.k(),
                                 counts.n(), model.k(), model.n()));
  }
  Likelihood result;
  result.samples = accurate_sum(counts.values());
  if (!(result.samples > 0)) throw InputError("a likelihood needs at least one sample");
  for (std::size_t index = 0; index < counts.values().size(); ++index) {
    const double count = counts.values()[index];
    if (count == 0) continue;
    const double probability = model.values()[index];
    result.mean_log += count * std::log(probability);
    result.least_supported = std::min(result.least_supported, probability);
  }
  result.mean_log /= result.samples;
  return result;
}

Kernel smooth_counts(Kernel counts, double pseudocount) {
  for (State y = 0; y < counts.rows(); ++y) {
    const std::span<double> row = counts.row(y);
    for (double& count : row) count += pseudocount;
    const double total = accurate_sum(row);
    if (pseudocount < 0 || !std::isfinite(total)) {
      throw InputError(fmt::format("the pseudocount {} must be at least 0 and leave the total finite", pseudocount));
    }
    for (double& count : row) count = total > 0 ? count / total : 1.0 / static_cast<double>(row.size());
  }
  return counts;
}

}  // namespace beliefbench
