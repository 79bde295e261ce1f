#include <fmt/format.h>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/simulation/draw.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

namespace {

int print_samples(const Invocation& invocation) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  DrawOptions options{.hidden = invocation.has("--hidden")};
  if (const auto count = invocation.get("--count")) options.count = parse_integer(*count, "--count", 1, kMost);
  if (const auto seed = invocation.get("--seed")) options.seed = parse_integer(*seed, "--seed", 0, kMost);
  if (const auto size = invocation.get("--max-memory"))
    options.max_bytes = static_cast<double>(parse_memory_size(*size, "--max-memory"));
  const std::unique_ptr<Network> network = open_network_file(invocation.get_or("network", ""));
  const std::vector<std::string> columns = drawn_columns(*network, options.hidden);
  // The header waits for the first rows, so that an error leaves no output.
  std::string text = joined(columns, ",") + '\n';
  draw_samples(*network, options, [&](std::span<const std::uint8_t> bits) {
    for (std::size_t index = 0; index < bits.size(); ++index) {
      text += static_cast<char>('0' + bits[index]);
      text += (index + 1) % columns.size() == 0 ? '\n' : ',';
    }
    fmt::print("{}", std::exchange(text, {}));
  });
  return kSuccess;
}

}  // namespace

Command sample_command() {
  return {"sample",
          "Draw samples from a network file, and print them as CSV",
          {{"network", "The network file", Option::kRequired},
           {"--count", fmt::format("The number of samples (default: {})", DrawOptions().count)},
           {"--seed", fmt::format("The same seed gives the same samples (default: {})", DrawOptions().seed)},
           {"--hidden", "Add the state of every hidden unit, after the inputs and outputs", Option::kSwitch},
           {"--max-memory", "The memory for listing an RBM's states, in bytes or such as 512MiB (default: 4GiB)"}},
          print_samples};
}

}  // namespace beliefbench::cli
