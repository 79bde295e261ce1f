#pragma once

#include <filesystem>

#include "beliefbench/numerics/stopwatch.hpp"
#include "results/results_log.hpp"
#include "system/atomic_file.hpp"
#include "system/descriptor.hpp"

namespace beliefbench {

/// The one writer of a results file. HDF5 does not survive a killed writer, so each row goes to a journal first, and
/// the file is only ever replaced whole. Everything throws InputError if the disk is full.
class ResultsWriter {
 public:
  /// Takes the lock and reads what is there, with what a killed writer left in its journal.
  explicit ResultsWriter(const std::filesystem::path& path, const WarningHandler& on_warning = {});

  const ResultsLog& log() const { return log_; }
  /// Saves the file with this run in it, and starts the run's journal.
  void begin(const RunRow& run);
  /// Once this returns the row survives a kill, and if `worth_a_sync` a power cut too.
  void add(ResultRow row, bool worth_a_sync);
  /// Saves the file and removes the journal.
  void finish();

 private:
  void save();
  void require_sole_writer() const;

  std::filesystem::path path_;
  WriterLock lock_;
  ResultsLog log_;
  RunRow run_;
  Descriptor journal_;
  Descriptor saved_;
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace beliefbench
