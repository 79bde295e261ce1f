#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/study/single_network.hpp"
#include "hdf5/file_format.hpp"
#include "numerics/checkpoint.hpp"
#include "study/grid.hpp"
#include "study/weight_format.hpp"
#include "system/process.hpp"

namespace beliefbench {

/// What the tasks on a single network share: their checked settings, their inputs, and the figures so far. The number
/// of threads is set while it lives.
class NetworkTask {
 public:
  NetworkTask(Task task, const NetworkOptions& options, const Registry& registry = {});
  ~NetworkTask() { set_thread_count(threads_before_); }
  NetworkTask(const NetworkTask&) = delete;
  NetworkTask& operator=(const NetworkTask&) = delete;

  void warn(const std::string& warning) const;
  /// Throws Cancelled if a stop was requested.
  void check_stop() const;
  /// While the result lives, work also ends with TooLarge at the memory limit, or once the task has taken `seconds`.
  CheckpointScope within_limits(double seconds) const;
  /// Does nothing without an output. The target and the held-out samples are inputs too.
  void check_out(const FileFormat& format, std::vector<std::filesystem::path> inputs = {}) const;
  void require_memory(std::string_view work, double bytes) const;

  /// The network's, which n and k must then agree with; or else that of the settings and the target.
  KernelShape shape(const Network* network = nullptr) const;
  KernelShape shape(std::optional<KernelShape> network) const;
  bool has_target() const { return options_.target != nullptr || grid.was_given("target"); }
  LoadedTarget target(KernelShape shape) const;
  /// The counts in the file of this setting, if it was given.
  std::optional<Kernel> held_out(const std::string& setting, KernelShape shape) const;

  /// With the noise and precision of the settings. The target may be null.
  std::unique_ptr<Network> format_weights(std::unique_ptr<Network> network, const Kernel* target);

  void add(std::string name, Cell value, std::string caveat = {});
  void add_size(const Network& network);
  void add_errors(const Kernel& target, const Evaluation& evaluation);
  void add_likelihood(std::string name, const std::optional<Kernel>& counts, const Evaluation& evaluation);

  const Grid grid;
  const ResultRow row;
  const TargetRequest request;
  NetworkSummary summary;

 private:
  LoadedTarget after_warnings(LoadedTarget loaded) const;
  void note_surplus_columns(const TargetRequest& source, KernelShape shape, LoadedTarget& loaded) const;

  const NetworkOptions& options_;
  WeightFormat format_{row};
  int threads_before_ = thread_count();
  Stopwatch since_start_;
  std::int64_t bytes_before_ = peak_resident_bytes("self");
  mutable std::atomic<double> memory_checked_at_ = 0;
};

}  // namespace beliefbench
