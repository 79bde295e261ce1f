#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "beliefbench/model/errors.hpp"

namespace beliefbench::python {

/// Calls a Python function. If Python exits meanwhile, a daemon thread stays in here, and frees nothing.
pybind11::object call_python(const pybind11::function& function, const pybind11::tuple& arguments);

/// One call into the library. The work runs on a thread of its own, while the calling thread waits without the GIL,
/// listens for Ctrl-C, and runs whatever the work needs from Python.
class Call {
 public:
  /// Makes the end of Python stop the work of daemon threads, and wait for it, before the libraries are torn down.
  static void stop_all_at_exit();

  /// For short work on the calling thread. pybind11's own guard aborts in a daemon thread when Python exits.
  class WithoutGil {
   public:
    WithoutGil() { ++working_; }
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil();

   private:
    PyThreadState* state_ = PyEval_SaveThread();
  };

  /// Needs the GIL. `work` must touch Python objects only inside ask() and tell().
  template <class Work>
  auto run(Work work) {
    auto result = std::async(std::launch::async, [&] {
      ++working_;
      const std::shared_ptr<void> at_end(nullptr, [this](void*) { finish(); });
      return work();
    });
    serve();
    result.wait();
    if (interruption_) std::rethrow_exception(interruption_);
    return result.get();
  }

  /// Runs `job` on the calling thread with the GIL, and passes on what it throws.
  void ask(const std::function<void()>& job);
  /// The same, but what it throws stops the work, and comes out of run().
  void tell(const std::function<void()>& job);

  std::function<bool()> stop_requested() {
    return [this] { return is_stopped_ || is_exiting_; };
  }
  WarningHandler warnings_to(const pybind11::function& warn);

 private:
  void serve();
  void finish();
  void interrupt();

  /// The calls whose work is running, and not waiting for Python.
  static inline std::atomic<int> working_ = 0;
  static inline std::atomic<bool> is_exiting_ = false;

  std::mutex asking_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::packaged_task<void()> job_;
  bool is_finished_ = false;
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr interruption_;
};

}  // namespace beliefbench::python
