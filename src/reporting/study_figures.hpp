#pragma once

#include <vector>

#include "beliefbench/render/page.hpp"
#include "reporting/digest.hpp"
#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// Each makes one or two figures for each setting that the study gives enough points for, the best supplied first.

/// At the ranking's setting: "main", depth against width, and total bits against n if there are any.
std::vector<Figure> overview_figures(const Ranking& ranking);
std::vector<Figure> precision_figures(const Digest& digest);
/// In pairs: size and time, then weights, error and memory. `axis` is kOutputs or kInputs.
std::vector<Figure> growth_figures(const Digest& digest, Key axis);
std::vector<Figure> sharpness_figures(const Digest& digest);
std::vector<Figure> thread_figures(const Digest& digest);
std::vector<Figure> tradeoff_figures(const Digest& digest);

}  // namespace beliefbench::reporting
