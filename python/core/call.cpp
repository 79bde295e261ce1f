#include "call.hpp"

#include <chrono>
#include <utility>

#include "convert.hpp"

namespace beliefbench::python {

void Call::ask(const std::function<void()>& job) {
  const std::lock_guard one_at_a_time(asking_);
  std::future<void> done;
  {
    const std::lock_guard lock(mutex_);
    job_ = std::packaged_task<void()>(job);
    done = job_.get_future();
  }
  changed_.notify_one();
  done.get();
}

void Call::tell(const std::function<void()>& job) {
  ask([&] {
    try {
      job();
    } catch (...) {
      interrupt();
    }
  });
}

WarningHandler Call::warnings_to(const py::function& warn) {
  return [this, &warn](const std::string& warning) { tell([&] { warn(to_text(warning)); }); };
}

void Call::serve() {
  constexpr std::chrono::milliseconds kTick(50);
  for (bool is_finished = false; !is_finished;) {
    std::packaged_task<void()> job;
    {
      const py::gil_scoped_release released;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kTick, [this] { return is_finished_ || job_.valid(); });
      is_finished = is_finished_;
      job = std::move(job_);
    }
    if (job.valid()) job();
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    } catch (const py::error_already_set&) {
      interrupt();
    }
  }
}

void Call::finish() {
  const std::lock_guard lock(mutex_);
  is_finished_ = true;
  changed_.notify_one();
}

void Call::interrupt() {
  if (!interruption_) interruption_ = std::current_exception();
  is_stopped_ = true;
}

}  // namespace beliefbench::python
