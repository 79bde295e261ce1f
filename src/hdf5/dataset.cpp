#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "hdf5/reader.hpp"
#include "hdf5/texts.hpp"
#include "system/input_file.hpp"

namespace beliefbench::hdf5 {

namespace {

std::string file_name_of(hid_t object) {
  return name_from([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

/// The name of a filter that the dataset needs and this HDF5 lacks, or nothing.
std::string missing_filter(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, index, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    if (H5Zfilter_avail(filter) <= 0) return fmt::format("{} filter (number {})", name.data(), filter);
  }
  return {};
}

}  // namespace

Dataset::Dataset(hid_t file, std::filesystem::path path, std::string name)
    : path_(std::move(path)), name_(std::move(name)) {
  const Access access;
  dataset_ = Handle(H5Dopen2(file, name_.c_str(), H5P_DEFAULT));
  if (dataset_ < 0) refuse("cannot be opened as a dataset: " + last_error());
  const Handle creation(H5Dget_create_plist(dataset_));
  const bool is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL;
  if (is_virtual || H5Pget_external_count(creation) > 0 || file_name_of(dataset_) != file_name_of(file)) {
    refuse(
        fmt::format("is {}: its values are in another file, which may have changed or gone; write them into this one",
                    is_virtual ? "a virtual dataset" : "external"));
  }
  const Handle type(H5Dget_type(dataset_));
  const H5T_class_t type_class = H5Tget_class(type);
  if (type_class == H5T_INTEGER || type_class == H5T_ENUM) {
    kind_ = kIntegers;
  } else if (type_class == H5T_STRING) {
    kind_ = kTexts;
  } else if (type_class != H5T_FLOAT) {
    refuse("holds neither integers, real numbers nor strings");
  }
  element_bytes_ = H5Tget_size(type);

  const Handle space(H5Dget_space(dataset_));
  shape_.resize(std::max(0, H5Sget_simple_extent_ndims(space)));
  H5Sget_simple_extent_dims(space, shape_.data(), nullptr);
  double elements = H5Sget_simple_extent_type(space) == H5S_NULL ? 0 : 1;
  for (const hsize_t extent : shape_) elements *= static_cast<double>(extent);
  hsize_t file_bytes = 0;
  H5Fget_filesize(file, &file_bytes);
  const double bytes = elements * static_cast<double>(element_bytes_);
  if (bytes > std::max(kAlwaysPlausibleBytes, kMaxExpansion * static_cast<double>(file_bytes))) {
    refuse(fmt::format("is too large: it declares {} values in a file of {} bytes, over the limit of {} times the file",
                       shape_text(), file_bytes, kMaxExpansion));
  }
  size_ = static_cast<std::size_t>(elements);
}

std::string Dataset::shape_text() const {
  return shape_.empty() ? "1" : fmt::to_string(fmt::join(shape_, " by "));
}

bool Dataset::fits_64_bits() const {
  const Access access;
  const bool is_unsigned = kind_ == kIntegers && H5Tget_sign(Handle(H5Dget_type(dataset_))) == H5T_SGN_NONE;
  return kind_ == kTexts || element_bytes_ + (is_unsigned ? 1 : 0) <= 8;
}

bool Dataset::is_flat() const {
  return size_ <= 1 || std::find(shape_.begin(), shape_.end(), size_) != shape_.end();
}

void Dataset::require_flat() const {
  if (!is_flat()) refuse(fmt::format("has the shape {}, but must be one-dimensional", shape_text()));
}

void Dataset::read(std::size_t first, std::span<double> values) const {
  if (kind_ == kTexts) refuse("holds strings, but must hold numbers");
  const Access access;
  read_as(H5T_NATIVE_DOUBLE, first, values.size(), values.data());
}

void Dataset::read_exactly(std::size_t first, std::span<double> values) const {
  read(first, values);
  if (element_bytes_ < sizeof(double) + (kind_ == kReals ? 1 : 0)) return;
  const Access access;
  std::size_t digits = 8 * element_bytes_;
  if (kind_ == kReals) H5Tget_fields(Handle(H5Dget_type(dataset_)), nullptr, nullptr, nullptr, nullptr, &digits);
  if (digits > std::numeric_limits<long double>::digits)
    refuse("has more digits than this machine can check; write it as float64");
  std::vector<long double> wide(values.size());
  read_as(H5T_NATIVE_LDOUBLE, first, wide.size(), wide.data());
  for (std::size_t index = 0; index < wide.size(); ++index) {
    if (wide[index] == values[index] || std::isnan(values[index])) continue;
    refuse(
        fmt::format("holds {:.21g} at index {}, which no double holds; round it to float64 yourself, so that it is "
                    "clear which network is meant",
                    wide[index], first + index));
  }
}

void Dataset::read(std::size_t first, std::span<std::int64_t> values) const {
  if (kind_ == kIntegers) {
    const Access access;
    return read_as(H5T_NATIVE_INT64, first, values.size(), values.data());
  }
  std::vector<double> reals(values.size());
  read(first, std::span(reals));
  for (std::size_t index = 0; index < reals.size(); ++index) {
    const double real = reals[index];
    if (!(std::abs(real) < 0x1p63) || real != std::floor(real)) {
      refuse(fmt::format("holds {} at index {}, but must hold whole numbers", real, first + index));
    }
    values[index] = static_cast<std::int64_t>(real);
  }
}

std::vector<std::string> Dataset::read_texts() const {
  const Access access;
  auto texts = hdf5::read_texts(dataset_, Handle(H5Dget_type(dataset_)), size_, [&](hid_t type, void* buffer) {
    read_as(type, 0, size_, buffer);
    return true;
  });
  if (!texts) refuse(kind_ == kTexts ? "is damaged: its strings cannot be found" : "must hold strings");
  Hasher hasher;
  add_texts(hasher, *texts);
  auto stored = static_cast<std::int64_t>(hasher.value());
  if (H5Aexists(dataset_, kTextChecksum) != 0) {
    const Handle checksum(H5Aopen(dataset_, kTextChecksum, H5P_DEFAULT));
    if (H5Aget_storage_size(checksum) != sizeof stored || H5Aread(checksum, H5T_NATIVE_INT64, &stored) < 0) stored = 0;
  }
  if (stored != static_cast<std::int64_t>(hasher.value())) {
    refuse(fmt::format(
        "is damaged: its strings do not match their checksum. If you edited them, delete its attribute '{}'",
        kTextChecksum));
  }
  return std::move(*texts);
}

void Dataset::refuse(std::string_view cause) const {
  refuse_file(path_, fmt::format("{} {}", name_, cause));
}

void Dataset::read_as(hid_t type, std::size_t first, std::size_t count, void* values) const {
  if (count == 0) return;
  const Handle in_file(H5Dget_space(dataset_));
  std::vector<hsize_t> counts = shape_;
  if (count != size_) {
    const auto axis = std::max_element(shape_.begin(), shape_.end()) - shape_.begin();
    std::vector<hsize_t> starts(shape_.size());
    starts.at(axis) = first;
    counts.at(axis) = count;
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, starts.data(), nullptr, counts.data(), nullptr);
  }
  const Handle in_memory(H5Screate_simple(static_cast<int>(counts.size()), counts.data(), nullptr));
  if (H5Dread(dataset_, type, in_memory, in_file, H5P_DEFAULT, values) < 0) {
    const std::string cause = last_error();
    const std::string filter = missing_filter(dataset_);
    refuse(filter.empty() ? "is damaged: " + cause
                          : "is compressed with the " + filter +
                                ", which is not installed; write it with gzip or without compression");
  }
}

}  // namespace beliefbench::hdf5
