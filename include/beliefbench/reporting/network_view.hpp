#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/study/single_network.hpp"

namespace beliefbench {

/// A line for each figure, or one JSON object with the caveats under "notes".
std::string render_figures(std::span<const NetworkFigure> figures, Format format);

/// The most weights and biases that are shown at once, unless the network is so wide that its columns allow more.
inline constexpr std::size_t kMostShownParameters = 20'000;
inline constexpr std::size_t kShownParametersAColumn = 64;

inline const std::vector<std::string> kNetworkFormats{"text", "dot", "markdown", "html"};

/// A table for each layer, with a row for each unit: its bias, and its weight from each unit above. The format "dot"
/// is a drawing for Graphviz instead. `layers` are the directed layers to show, counted from 0, and none stands for
/// all; an RBM is shown with layer 0. Throws TooLarge past the limits above.
std::string show_network(const Network& network, std::string_view format = "text",
                         std::vector<std::int64_t> layers = {});

/// One line on its kind and size.
std::string describe(const Network& network);

}  // namespace beliefbench
