#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/samples/samples.hpp"
#include "beliefbench/study/settings.hpp"

namespace beliefbench {

/// The commands `target`, `build`, `eval`, `fit` and `hardest`: from settings to files and figures. Each takes the
/// settings that settings_of() lists for its task, and writes a file only if "out" is among them.
struct NetworkOptions {
  Settings settings = {};
  WarningHandler on_warning = {};
  /// See FitOptions.
  std::function<void(const FitProgress&)> on_fit_progress = {};
  /// Asked often, from any thread. Once it answers true, Cancelled is thrown; a fit first saves its best weights.
  std::function<bool()> stop_requested = {};
  /// In memory, in place of the settings "target" and "from". See normalise_rows() for a target that is not yet
  /// checked.
  const Kernel* target = nullptr;
  std::shared_ptr<const Network> start = nullptr;
  /// In memory, in place of the settings "target", "test" and "validation".
  std::map<std::string, SampleSource> samples = {};
  /// Gets the share that is done of a sum for likelihoods, often, and on the calling thread.
  std::function<void(double)> on_progress = {};
  /// For `hardest`: a stage's steps that are done, its steps so far known and its name, from one thread at a time.
  std::function<void(int, int, const std::string&)> on_search_progress = {};
};

/// Named as the columns of a results file are.
struct NetworkFigure {
  std::string name;
  Cell value;
  /// Why it may be far off, or nothing.
  std::string caveat = {};
  /// Whether only its first digits would repeat.
  bool is_timing = false;
};

struct NetworkSummary {
  std::vector<NetworkFigure> figures;
  /// The one that was built, opened or fitted.
  std::unique_ptr<Network> network;
  /// The target that was made or found, or the network's kernel if it was evaluated to within kLoosestBound.
  std::optional<Kernel> kernel;
  /// From score_network(): one for each row of the test samples, in their order, and NaN for one that was dropped.
  std::vector<double> log_likelihoods = {};
};

NetworkSummary make_target(const NetworkOptions& options);
NetworkSummary build_network(const NetworkOptions& options, const Registry& registry);
NetworkSummary evaluate_network(const std::filesystem::path& network, const NetworkOptions& options);
NetworkSummary evaluate_network(std::shared_ptr<const Network> network, const NetworkOptions& options);
/// The same without the kernel: the likelihoods of the test samples, or with no test only log Z.
NetworkSummary score_network(std::shared_ptr<const Network> network, const NetworkOptions& options);
NetworkSummary fit_network(const NetworkOptions& options);
/// Gives the target that an architecture fitted worst, and the best network for it.
NetworkSummary find_hardest_target(const NetworkOptions& options);

/// write_network_file() as the tasks do it: it replaces no file of another kind, and can be stopped.
void save_network(const std::filesystem::path& path, const Network& network,
                  const std::function<bool()>& stop_requested = {});

}  // namespace beliefbench
