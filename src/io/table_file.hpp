#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "beliefbench/model/table.hpp"

namespace beliefbench {

/// The root attributes `format` and `format_version` of an HDF5 file.
struct FileFormat {
  std::string name;
  int version = 1;
};

/// By the name of the group, without a slash.
using TableGroups = std::map<std::string, Table>;

inline constexpr std::size_t kMaxTableRows = 10'000'000;
inline constexpr std::size_t kMaxTableColumns = 1000;

/// Replaces the file atomically. Each column is a dataset, in order. Each group also gets the dimension scale `row`,
/// which all its columns share, so no column may have that name.
void write_table_file(const std::filesystem::path& path, const FileFormat& format, const TableGroups& groups);

/// Reads the groups named, without `row`. Throws InputError if the file is damaged, of another format or of a newer
/// version, or lacks one of them. A column has the type that it has in the file.
TableGroups read_table_file(const std::filesystem::path& path, const FileFormat& format,
                            const std::vector<std::string>& groups);

/// Whether the file starts as HDF5 does, even if the rest is lost. Throws InputError if it cannot be read.
bool is_hdf5_file(const std::filesystem::path& path);

/// The `format` attribute, or nothing if there is none. Throws InputError unless the file is sound HDF5.
std::string file_format_name(const std::filesystem::path& path);

}  // namespace beliefbench
