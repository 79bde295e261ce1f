#pragma once

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

namespace beliefbench::hdf5 {

/// Surrounds every call into HDF5. It lets in one thread at a time, since not every build of the library is
/// thread-safe, and keeps the library from printing its stack of errors.
class Access {
 public:
  Access();
  ~Access() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Owns an identifier of any kind, or a negative one from a call that failed.
class Handle {
 public:
  explicit Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// The order to iterate in: HDF5 1.10 crashes if it meets damage while it sorts.
inline constexpr H5_iter_order_t kUnsorted = H5_ITER_NATIVE;

/// The root cause of the last failed call, in a few words.
std::string last_error();

/// After a failed write, HDF5 1.10 keeps a half-closed file and crashes on it when it shuts down. This keeps it from
/// shutting down.
void note_failed_write();

/// Properties for opening a file without HDF5's locks, which cluster file systems lack and atomic writes do not need.
Handle file_access();

/// The name that a call such as H5Fget_name() gives. `get` takes a buffer and its size, and returns the name's length.
std::string name_from(const auto& get) {
  const ssize_t length = get(nullptr, 0);
  std::string name(length > 0 ? length : 0, '\0');
  get(name.data(), name.size() + 1);
  return name;
}

}  // namespace beliefbench::hdf5
