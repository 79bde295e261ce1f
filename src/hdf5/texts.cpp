#include "hdf5/texts.hpp"

#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <map>

#include "hdf5/reader.hpp"

namespace beliefbench::hdf5 {
namespace {

// The layouts are those of "Global Heap" in the HDF5 File Format Specification.

/// What a dataset holds in place of a string: its length, the address of its heap, and its number there.
using HeapPointer = std::array<unsigned char, 16>;
using Heap = std::map<std::uint32_t, std::string>;

/// A type that reads a string as its HeapPointer, by a conversion that changes nothing.
Handle pointer_type(hid_t string_type) {
  Handle type(H5Tcopy(H5T_STD_B8LE));
  H5Tset_size(type, sizeof(HeapPointer));
  const H5T_conv_t unchanged = [](hid_t from, hid_t to, H5T_cdata_t* step, std::size_t, std::size_t, std::size_t, void*,
                                  void*, hid_t) -> herr_t {
    return step->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
  };
  static const herr_t registered = H5Tregister(H5T_PERS_SOFT, "heap pointer", string_type, type, unchanged);
  return registered < 0 ? Handle() : std::move(type);
}

/// The strings of a heap, or none if its layout is damaged.
Heap read_heap(hid_t file, std::uint64_t address) {
  constexpr std::size_t kHeaderBytes = 16;  // Of the heap and of each string. Both end with a size.
  void* descriptor = nullptr;
  hsize_t base = 0;
  hsize_t file_bytes = 0;
  H5Pget_userblock(Handle(H5Fget_create_plist(file)), &base);
  H5Fget_filesize(file, &file_bytes);
  if (H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0) return {};
  std::vector<unsigned char> bytes;
  const auto load = [&](std::uint64_t size) {
    bytes.resize(std::min<std::uint64_t>(size, file_bytes));
    const auto offset = static_cast<off_t>(base + address);
    return pread(*static_cast<int*>(descriptor), bytes.data(), bytes.size(), offset) == std::ssize(bytes);
  };
  const auto size_at = [&](std::size_t header) { return boost::endian::load_little_u64(&bytes[header + 8]); };
  if (!load(kHeaderBytes) || std::memcmp(bytes.data(), "GCOL", 4) != 0 || !load(size_at(0))) return {};
  Heap heap;
  for (std::size_t at = kHeaderBytes, step = 0; at + kHeaderBytes <= bytes.size(); at += step) {
    // Number 0 is the free space, whose size counts its header.
    const std::uint32_t number = boost::endian::load_little_u16(&bytes[at]);
    step = number == 0 ? size_at(at) : kHeaderBytes + (size_at(at) + 7) / 8 * 8;
    if (step == 0 || std::max<std::uint64_t>(step, size_at(at)) > bytes.size() - at) return {};
    if (number != 0) heap[number].assign(reinterpret_cast<const char*>(&bytes[at]) + kHeaderBytes, size_at(at));
  }
  return heap;
}

}  // namespace

std::optional<std::vector<std::string>> read_texts(hid_t object, hid_t stored_type, std::size_t count,
                                                   const std::function<bool(hid_t type, void* buffer)>& read) {
  if (H5Tget_class(stored_type) != H5T_STRING || H5Tget_size(stored_type) > kAlwaysPlausibleBytes) return std::nullopt;
  std::vector<std::string> texts(count);
  if (count == 0) return texts;
  if (H5Tis_variable_str(stored_type) <= 0) {
    // One byte more than the file's type leaves room for a terminator.
    const std::size_t length = H5Tget_size(stored_type) + 1;
    const Handle type(H5Tcopy(stored_type));
    H5Tset_size(type, length);
    H5Tset_strpad(type, H5T_STR_NULLTERM);
    std::vector<char> letters(count * length);
    if (!read(type, letters.data())) return std::nullopt;
    for (std::size_t index = 0; index < count; ++index) texts[index] = &letters[index * length];
    return texts;
  }
  std::vector<HeapPointer> pointers(count);
  if (!read(pointer_type(stored_type), pointers.data())) return std::nullopt;
  const Handle file(H5Iget_file_id(object));
  std::map<std::uint64_t, Heap> heaps;
  for (std::size_t index = 0; index < count; ++index) {
    const unsigned char* pointer = pointers[index].data();
    const std::uint32_t length = boost::endian::load_little_u32(pointer);
    if (length == 0) continue;
    const auto [heap, is_new] = heaps.try_emplace(boost::endian::load_little_u64(pointer + 4));
    if (is_new) heap->second = read_heap(file, heap->first);
    texts[index] = heap->second[boost::endian::load_little_u32(pointer + 12)];
    if (texts[index].size() != length) return std::nullopt;
  }
  return texts;
}

}  // namespace beliefbench::hdf5
