#include "results/results_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "beliefbench/model/errors.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "results/record.hpp"

namespace beliefbench {
namespace {

/// Before the lock, which would put a file beside a folder or a device.
const std::filesystem::path& known_writable(const std::filesystem::path& path) {
  check_output(path, results_format());
  return path;
}

}  // namespace

ResultsWriter::ResultsWriter(const std::filesystem::path& path, const WarningHandler& on_warning)
    : path_(known_writable(path)), lock_(path), log_(read_results_log(path, on_warning)) {}

void ResultsWriter::begin(const RunRow& run) {
  run_ = run;
  log_.add_run(run_);
  // An old journal is replaced only once its rows are in the file.
  save();
  write_text_file(journal_path(path_), std::string(kJournalHeader) + record_of(run_).line());
  journal_ = Descriptor(open(journal_path(path_).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
}

void ResultsWriter::add(ResultRow row, bool worth_a_sync) {
  --run_.missing_rows;
  row.run = log_.add_run(run_);
  if (!write_all(journal_.get(), record_of(row).line()) || (worth_a_sync && fdatasync(journal_.get()) != 0)) {
    const std::string cause = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot write '{}': {}", journal_path(path_).string(), cause));
  }
  require_sole_writer();
  log_.add_row(row);
  // Other programs see only the file. Keep it fresh, at no more than a twentieth of the study's time.
  if (since_save_.seconds() < std::max(1.0, 20 * save_seconds_)) return;
  try {
    save();
  } catch (const InputError&) {
    // The journal has the rows, and someone may have the file open for a while. finish() will say if that lasts.
    since_save_ = Stopwatch();
  }
}

void ResultsWriter::finish() {
  save();
  journal_ = Descriptor();
  std::filesystem::remove(journal_path(path_));
}

void ResultsWriter::save() {
  require_sole_writer();
  const Stopwatch stopwatch;
  write_results(path_, log_.tables());
  saved_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  save_seconds_ = stopwatch.seconds();
  since_save_ = Stopwatch();
}

// Some file systems have no locks, or keep them within a node. A second writer has then taken over our rows so far.
void ResultsWriter::require_sole_writer() const {
  if (saved_.get() < 0 || saved_.is_at(path_.c_str()) || !std::filesystem::exists(path_)) return;
  throw InputError(fmt::format("cannot write '{}': another process has replaced it", path_.string()));
}

}  // namespace beliefbench
