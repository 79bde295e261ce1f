#include <fmt/format.h>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/reporting/network_view.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

namespace {

int print_network(const Invocation& invocation) {
  std::vector<std::int64_t> layers;
  if (const auto list = invocation.get("--layers"))
    layers = parse_integer_list(*list, "--layers", 0, std::numeric_limits<std::int64_t>::max());
  fmt::print("{}", show_network(*open_network_file(invocation.get_or("network", "")),
                                invocation.get_or("--format", "text"), layers));
  return kSuccess;
}

}  // namespace

Command show_command() {
  return {"show",
          "Print a small network's weights by layer, or a drawing of it for Graphviz",
          {{"network", "The network file", Option::kRequired},
           {"--layers", "The directed layers to show, counted from 0, such as 0..3 (default: all)"},
           {"--format", joined(kNetworkFormats) + " (default: text)"}},
          print_network};
}

}  // namespace beliefbench::cli
