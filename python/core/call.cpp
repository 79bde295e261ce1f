#include "call.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <utility>

#include "convert.hpp"

namespace beliefbench::python {

namespace {

/// Python is exiting, and is ending this daemon thread. Unwinding any further would free what is still in use.
[[noreturn]] void sleep_forever() {
  for (;;) pause();
}

}  // namespace

py::object call_python(const py::function& function, const py::tuple& arguments) try {
  PyObject* const result = PyObject_CallObject(function.ptr(), arguments.ptr());
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
} catch (const abi::__forced_unwind&) {
  sleep_forever();
}

Call::WithoutGil::~WithoutGil() {
  --working_;
  try {
    PyEval_RestoreThread(state_);
  } catch (const abi::__forced_unwind&) {
    sleep_forever();
  }
}

void Call::stop_all_at_exit() {
  pthread_atfork(nullptr, nullptr, [] { working_ = 0; });
  Py_AtExit([] {
    is_exiting_ = true;
    while (working_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

void Call::ask(const std::function<void()>& job) {
  const std::lock_guard one_at_a_time(asking_);
  std::future<void> done;
  {
    const std::lock_guard lock(mutex_);
    job_ = std::packaged_task<void()>(job);
    done = job_.get_future();
  }
  changed_.notify_one();
  --working_;
  done.wait();
  ++working_;
  done.get();
}

void Call::tell(const std::function<void()>& job) {
  ask([&] {
    try {
      job();
    } catch (const std::exception&) {
      interrupt();
    }
  });
}

WarningHandler Call::warnings_to(const py::function& warn) {
  return
      [this, &warn](const std::string& warning) { tell([&] { call_python(warn, py::make_tuple(to_text(warning))); }); };
}

void Call::serve() {
  constexpr std::chrono::milliseconds kTick(50);
  for (bool is_finished = false; !is_finished;) {
    std::packaged_task<void()> job;
    {
      const WithoutGil released;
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
  --working_;
  const std::lock_guard lock(mutex_);
  is_finished_ = true;
  changed_.notify_one();
}

void Call::interrupt() {
  if (!interruption_) interruption_ = std::current_exception();
  is_stopped_ = true;
}

}  // namespace beliefbench::python
