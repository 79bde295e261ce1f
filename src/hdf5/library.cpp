#include "hdf5/library.hpp"

#include <atomic>
#include <cstdlib>
#include <system_error>

namespace beliefbench::hdf5 {
namespace {

std::recursive_mutex library_mutex;
std::atomic<bool> a_write_failed = false;

void take_over_shutdown() {
  H5dont_atexit();
  std::atexit([] {
    if (a_write_failed) return;
    // A damaged file can leave objects open, of which H5close() would print a list.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5close();
  });
}

}  // namespace

Access::Access() : lock_(library_mutex) {
  static std::once_flag once;
  std::call_once(once, take_over_shutdown);
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Handle::~Handle() {
  if (id_ < 0) return;
  const Access access;
  if (H5Idec_ref(id_) < 0) note_failed_write();
}

std::string last_error() {
  std::string cause;
  const H5E_walk2_t keep_first = [](unsigned, const H5E_error2_t* error, void* found) -> herr_t {
    auto& text = *static_cast<std::string*>(found);
    if (text.empty() && error->desc != nullptr) text = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  const std::string marker = "errno = ";
  if (const std::size_t found = cause.find(marker); found != std::string::npos) {
    return std::generic_category().message(std::atoi(cause.c_str() + found + marker.size()));
  }
  return cause.empty() ? "HDF5 gave no cause" : cause.substr(0, cause.find_first_of(":\n"));
}

void note_failed_write() {
  a_write_failed = true;
}

Handle file_access() {
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(properties, false, true);
  // Room for a few chunks, so that reading a compressed array in small steps inflates each only once.
  H5Pset_cache(properties, 0, 521, std::size_t{16} << 20U, 1);
  return properties;
}

}  // namespace beliefbench::hdf5
