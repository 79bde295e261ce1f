#pragma once

#include "io/table_file.hpp"

namespace beliefbench {

inline FileFormat kernel_format() {
  return {"beliefbench-kernel", 1};
}

inline FileFormat network_file_format() {
  return {"beliefbench-network", 1};
}

}  // namespace beliefbench
