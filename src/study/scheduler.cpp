#include "study/scheduler.hpp"

#include <future>
#include <list>

#include "study/isolated_case.hpp"

namespace beliefbench {

namespace {

class Scheduler {
 public:
  Scheduler(const std::vector<Job>& jobs, const StudyOptions& options, ResultsWriter& writer)
      : jobs_(jobs), options_(options), writer_(writer) {
    for (const Job& job : jobs) expected_left_ += expected_wall_seconds(*job.study_case);
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  /// After an error too, the cases that are running end at once.
  ~Scheduler() { is_stopped_ = true; }

  void run() {
    for (std::size_t next = 0; !running_.empty() || (next < jobs_.size() && !is_stopped_);) {
      ask_whether_to_stop();
      if (next < jobs_.size() && !is_stopped_ && std::ssize(running_) < jobs_[next].study_case->row.jobs) {
        start(jobs_[next++]);
      } else if (!running_.empty()) {
        collect();
      }
    }
  }

 private:
  struct Running {
    const Job& job;
    ResultRow row;
    Stopwatch since_start = {};
    std::future<ResultRow> outcome = {};
  };

  void ask_whether_to_stop() {
    if (options_.stop_requested && options_.stop_requested()) is_stopped_ = true;
  }

  void start(const Job& job) {
    // A case that hit a limit would only hit it again.
    const auto foregone = unmeasured_.find(job.study_case->row.case_id);
    Running started{job, foregone != unmeasured_.end() ? foregone->second : job.study_case->row};
    started.row.repetition = job.repetition;
    if (started.row.status != Status::kPending) return finish(started, started.row, false);
    report(started, started.row, false);
    started.outcome = std::async(std::launch::async,
                                 [this, &job] { return measure_in_child(*job.study_case, options_, is_stopped_); });
    running_.push_back(std::move(started));
  }

  void collect() {
    constexpr std::chrono::milliseconds kTick(50);
    running_.front().outcome.wait_for(running_.size() == 1 ? kTick : kTick / 10);

    const auto ended = std::ranges::find_if(running_, [](const Running& each) {
      return each.outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (ended == running_.end()) return report(running_.front(), running_.front().row, false);
    ResultRow row = ended->outcome.get();
    row.repetition = ended->job.repetition;
    ask_whether_to_stop();
    if (!is_stopped_ || was_measured(row)) finish(*ended, row, true);
    running_.erase(ended);
  }

  void finish(const Running& job, const ResultRow& row, bool was_started) {
    writer_.add(row, was_started);
    if (!was_measured(row) && row.status != Status::kFailed) unmeasured_.emplace(row.case_id, row);
    ++done_;
    expected_left_ -= expected_wall_seconds(*job.job.study_case);
    if (was_measured(row)) {
      expected_so_far_ += expected_wall_seconds(*job.job.study_case);
      taken_ += job.since_start.seconds();
    }
    report(job, row, true);
  }

  /// The time left is the forecast, corrected by how long the finished rows took.
  void report(const Running& job, const ResultRow& row, bool is_finished) const {
    if (!options_.on_progress) return;
    const double pace = taken_ / expected_so_far_;
    const double expected = pace * expected_wall_seconds(*job.job.study_case);
    const double spent = is_finished ? 0 : job.since_start.seconds();
    const double under_way = std::min(expected, spent);
    const double left = std::max(pace * expected_left_ / static_cast<double>(row.jobs) - under_way, 0.0);
    constexpr double kGraceSeconds = 3;
    const bool is_overdue = spent > expected + kGraceSeconds;
    options_.on_progress({row, is_finished, done_, jobs_.size(), since_start_.seconds(), left, is_overdue});
  }

  const std::vector<Job>& jobs_;
  const StudyOptions& options_;
  ResultsWriter& writer_;
  std::atomic<bool> is_stopped_ = false;
  std::list<Running> running_;
  std::map<std::string, ResultRow> unmeasured_;
  std::size_t done_ = 0;
  double expected_left_ = 0;
  // The head start keeps the first few cases from swaying their ratio.
  double expected_so_far_ = 1;
  double taken_ = 1;
  Stopwatch since_start_;
};

}  // namespace

void measure_all(const std::vector<Job>& jobs, const StudyOptions& options, ResultsWriter& writer) {
  Scheduler(jobs, options, writer).run();
}

}  // namespace beliefbench
