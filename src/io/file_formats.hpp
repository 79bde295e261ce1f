#pragma once

#include "hdf5/file_format.hpp"

namespace beliefbench {

inline FileFormat kernel_format() {
  return {"beliefbench-kernel", 1, {"/@error_bound", "/@method", "/@eval_seconds"}};
}

inline FileFormat network_file_format() {
  return {"beliefbench-network",
          1,
          {"/rbm/weights", "/rbm/hidden_biases", "/rbm/visible_biases", "/layers/exponents", "/columns/name",
           "/columns/part", "/columns/zero", "/columns/one", "/columns/counts", "/columns/position", "/columns/among"}};
}

inline FileFormat results_format() {
  return {"beliefbench-results", 1};
}

inline FileFormat history_format() {
  return {"beliefbench-history", 2};
}

/// The formats from here on are not HDF5.
inline FileFormat page_format() {
  return {"beliefbench-page"};
}

/// CSV, which is known by its one column.
inline constexpr const char* kPerSampleColumn = "log_likelihood";
inline FileFormat per_sample_format() {
  return {"beliefbench-per-sample"};
}

}  // namespace beliefbench
