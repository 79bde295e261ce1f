#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hdf5/library.hpp"
#include "numerics/hash.hpp"

/// h5py and xarray give `str` only for strings of variable length. HDF5 keeps those in heaps that have no checksum, and
/// crashes or hangs on a damaged one. So we read the heaps ourselves, and each dataset has a checksum of ours.
namespace beliefbench::hdf5 {

inline constexpr const char* kTextChecksum = "beliefbench_checksum";

/// HDF5 ends a string at its first zero.
inline void add_texts(Hasher& checksum, std::span<const std::string> texts) {
  for (const std::string& text : texts) checksum.add(std::string_view(text).substr(0, text.find('\0')));
}

/// The `count` strings, of fixed or variable length, of a Reader's dataset or attribute, or nothing if they are damaged
/// or no strings. `read` fills a buffer in the type that it is given.
std::optional<std::vector<std::string>> read_texts(hid_t object, hid_t stored_type, std::size_t count,
                                                   const std::function<bool(hid_t type, void* buffer)>& read);

}  // namespace beliefbench::hdf5
