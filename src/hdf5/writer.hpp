#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hdf5/file_format.hpp"
#include "hdf5/library.hpp"
#include "numerics/hash.hpp"
#include "system/atomic_file.hpp"

namespace beliefbench::hdf5 {

/// A new HDF5 file that replaces its destination on commit(), and takes over what users have added to that. Failures
/// are InputErrors.
class Writer {
 public:
  /// Its place among the writer's datasets.
  using DatasetId = std::size_t;
  using Image = std::unique_ptr<void, decltype(&H5free_memory)>;

  /// HDF5 does not recover from a failed write. So a file is made in memory, unless it is large and gives its
  /// `streamed_bytes`, for which the disk must then have room.
  Writer(const std::filesystem::path& destination, FileFormat format,
         std::optional<double> streamed_bytes = std::nullopt);
  ~Writer();

  void set_attribute(const std::string& name, std::int64_t value) { write_attribute(file_, name, kInt64, &value); }
  void set_attribute(const std::string& name, double value) { write_attribute(file_, name, kFloat64, &value); }
  void set_attribute(const std::string& name, const std::string& value);

  /// The group keeps the order of its members.
  void add_group(const std::string& name);

  enum Type { kInt32, kInt64, kFloat64, kText };
  DatasetId add_dataset(const std::string& name, Type type, const std::vector<hsize_t>& shape);

  /// The next values of a one-dimensional dataset, or all values of any.
  void append(DatasetId id, std::span<const std::int32_t> values) {
    append_as(id, kInt32, values.size(), values.data());
  }
  void append(DatasetId id, std::span<const std::int64_t> values) {
    append_as(id, kInt64, values.size(), values.data());
  }
  void append(DatasetId id, std::span<const double> values) { append_as(id, kFloat64, values.size(), values.data()); }
  void append(DatasetId id, std::span<const std::string> values);

  /// Makes `scale` the dimension of one-dimensional datasets, as netCDF and xarray want it.
  void share_dimension(DatasetId scale, const std::string& name, const std::vector<DatasetId>& datasets);

  void commit();

 private:
  struct OpenDataset {
    Handle handle;
    std::optional<Hasher> text_checksum;
    hsize_t written = 0;
  };

  hid_t checked(hid_t result) const;
  void write_attribute(hid_t object, const std::string& name, Type type, const void* value);
  void append_as(DatasetId id, Type type, hsize_t count, const void* values);

  AtomicFile output_;
  FileFormat format_;
  bool in_memory_;
  Image image_{nullptr, H5free_memory};
  Handle file_;
  std::vector<OpenDataset> datasets_;
};

}  // namespace beliefbench::hdf5
