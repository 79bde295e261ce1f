#pragma once

#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// Each makes figures for every set of conditions that the study gives enough points for, the best supplied first.

/// Where the ranking compares: "main", depth against width, and total bits against n if there are any.
std::vector<Figure> overview_figures(const Ranking& ranking);
std::vector<Figure> precision_figures(const Digest& digest);
/// Size and time; weights, error and memory; and any featured columns. `axis` is kOutputs or kInputs.
std::vector<Figure> growth_figures(const Digest& digest, Key axis);
std::vector<Figure> sharpness_figures(const Digest& digest);
std::vector<Figure> thread_figures(const Digest& digest);
std::vector<Figure> tradeoff_figures(const Digest& digest);

}  // namespace beliefbench::reporting
