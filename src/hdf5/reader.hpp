#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hdf5/file_format.hpp"
#include "hdf5/library.hpp"

namespace beliefbench::hdf5 {

/// A file may declare an array far larger than itself. Past this size, an array is refused if it is more than
/// kMaxExpansion times the file, which is twice what gzip can reach.
inline constexpr double kAlwaysPlausibleBytes = 64.0 * (1 << 20);
inline constexpr double kMaxExpansion = 2000;

/// An array of any numeric or string type. Failures are InputErrors that name the file and the dataset.
class Dataset {
 public:
  enum Kind { kIntegers, kReals, kTexts };

  Dataset(hid_t file, std::filesystem::path path, std::string name);

  Kind kind() const { return kind_; }
  const std::vector<hsize_t>& shape() const { return shape_; }
  std::string shape_text() const;
  std::size_t size() const { return size_; }
  std::size_t element_bytes() const { return element_bytes_; }
  /// False if int64 or float64 cannot hold every number of its type.
  bool fits_64_bits() const;
  /// A single row or column of a matrix counts too, which is how MATLAB writes a vector.
  bool is_flat() const;
  void require_flat() const;

  /// A part of a flat array, or the whole of any. Threads may call these at once.
  void read(std::size_t first, std::span<double> values) const;
  void read(std::size_t first, std::span<std::int64_t> values) const;
  /// Refuses a value that would have to be rounded.
  void read_exactly(std::size_t first, std::span<double> values) const;
  std::vector<std::string> read_texts() const;

  template <class Number>
  std::vector<Number> read_all() const {
    std::vector<Number> values(size_);
    read(0, std::span(values));
    return values;
  }

  /// `cause` goes on from the dataset's name, as in "is empty".
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void read_as(hid_t type, std::size_t first, std::size_t count, void* values) const;

  std::filesystem::path path_;
  std::string name_;
  Handle dataset_;
  Kind kind_ = kReals;
  std::vector<hsize_t> shape_;
  std::size_t size_ = 0;
  std::size_t element_bytes_ = 0;
};

class Reader {
 public:
  explicit Reader(std::filesystem::path path);

  /// Refuses another format or a newer version. A file that names no format passes if it has `telltale`.
  void expect_format(const FileFormat& format, const std::string& telltale = {}) const;

  /// For an absolute name of a group or dataset.
  bool has(const std::string& name) const;
  Dataset dataset(const std::string& name) const;
  /// True for a soft or an external link.
  bool is_link(const std::string& name) const;
  /// In the order of their creation if the file kept it, or else by name.
  std::vector<std::string> members_of(const std::string& group) const;

  /// Root attributes, which may be scalars or arrays of one element.
  std::optional<double> number(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;

  const std::filesystem::path& path() const { return path_; }
  hid_t file() const { return file_; }

 private:
  Handle open_attribute(const std::string& name) const;

  std::filesystem::path path_;
  Handle file_;
};

}  // namespace beliefbench::hdf5
