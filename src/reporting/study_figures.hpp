#pragma once

#include <vector>

#include "beliefbench/reporting/page.hpp"
#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// Each makes one or two figures for each setting that the study gives enough points for, the best supplied first.

/// In pairs: size and time, then weights, error and memory. `axis` is kOutputs or kInputs.
std::vector<Figure> growth_figures(const Digest& digest, Key axis);
std::vector<Figure> sharpness_figures(const Digest& digest);
std::vector<Figure> thread_figures(const Digest& digest);
std::vector<Figure> tradeoff_figures(const Digest& digest);

}  // namespace beliefbench::reporting
