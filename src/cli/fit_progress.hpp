#pragma once

#include "beliefbench/fitting/fit.hpp"

namespace beliefbench::cli {

/// Shows a fit's progress on standard error: on a terminal as one line that is drawn again and again, and in a log as a
/// plain line for each finished trial and every ten seconds, but never two within a second.
class FitProgressLine {
 public:
  FitProgressLine();
  ~FitProgressLine();
  FitProgressLine(const FitProgressLine&) = delete;
  FitProgressLine& operator=(const FitProgressLine&) = delete;

  void show(const FitProgress& progress);

 private:
  bool is_due(const FitProgress& progress) const;

  bool is_terminal_;
  bool has_shown_ = false;
  FitProgress shown_;
};

}  // namespace beliefbench::cli
