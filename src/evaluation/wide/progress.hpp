#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::evaluation {

/// Counts finished work in the seconds of its forecast, from any thread, and reports the share on the first.
class Progress {
 public:
  Progress() = default;
  Progress(std::function<void(double)> report, double expected) : report_(std::move(report)), expected_(expected) {}

  void advance(double seconds) {
    if (!report_) return;
    const double done = done_.fetch_add(seconds) + seconds;
    if (thread_index() == 0) report_(done < expected_ ? done / expected_ : 1);
  }

 private:
  std::function<void(double)> report_;
  double expected_ = 0;
  std::atomic<double> done_ = 0;
};

}  // namespace beliefbench::evaluation
