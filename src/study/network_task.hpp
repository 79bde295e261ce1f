#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/table.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/study/single_network.hpp"
#include "hdf5/file_format.hpp"
#include "numerics/checkpoint.hpp"
#include "study/grid.hpp"
#include "study/measure.hpp"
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
  /// From now on work ends on such a request, and with TooLarge at the memory limit or once the task has taken
  /// `seconds`.
  void enforce_limits(double seconds);
  /// Does nothing without an output. The target and the held-out samples are inputs too.
  void check_out(const FileFormat& format, std::vector<std::filesystem::path> inputs = {},
                 const std::string& setting = "out") const;
  void require_memory(std::string_view work, double bytes) const;

  /// The network's, which n and k must then agree with; or else that of the settings and the target.
  KernelShape shape(std::optional<KernelShape> network = std::nullopt) const;
  bool has_test() const { return grid.was_given("test") || options_.samples.contains("test"); }
  bool has_target() const { return options_.target != nullptr || request.held || grid.was_given("target"); }
  /// Puts the shape in the row, and says whether the task goes without its kernel; see goes_by_samples().
  bool choose_route(KernelShape shape, const Blueprint& blueprint);
  /// Reads the target and the held-out samples, matching them to a network's columns if it has any.
  CaseInputs read_data(KernelShape shape, BitColumns like, bool keeps_test_rows = false);

  void add(std::string name, Cell value, std::string caveat = {});
  void add_timing(std::string name, double seconds) { summary.figures.push_back({std::move(name), seconds, {}, true}); }
  void add_likelihood(std::string name, double value);
  /// These two add what measure() has put in the row.
  void add_size();
  void add_errors();
  /// Hands over the network, and its kernel if the bound supports that.
  NetworkSummary finish(Measured measured);

  const Grid grid;
  ResultRow row;
  TargetRequest request;
  NetworkSummary summary;

 private:
  void add_distances();

  const NetworkOptions& options_;
  int threads_before_ = thread_count();
  Stopwatch since_start_;
  std::int64_t bytes_before_ = peak_resident_bytes("self");
  std::atomic<double> memory_checked_at_ = 0;
  std::optional<CheckpointScope> limits_;
};

inline KernelShape shape_of_kernel(const Network& network) {
  return {network.k(), network.n()};
}

}  // namespace beliefbench
