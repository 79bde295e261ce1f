#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace beliefbench {

/// The root attributes `format` and `format_version` of an HDF5 file.
struct FileFormat {
  std::string name;
  int version = 1;
  /// What is ours although a file may lack it: datasets, with their groups, and attributes, written "/path@name". All
  /// else in a file that is replaced goes into the new one, unless that has the like under the same name.
  std::vector<std::string> optional_parts = {};
};

/// Whether the file starts as HDF5 does, even if the rest is lost. Throws InputError if it cannot be read.
bool is_hdf5_file(const std::filesystem::path& path);

/// The `format` attribute, or nothing if there is none. Throws InputError unless the file is sound HDF5.
std::string file_format_name(const std::filesystem::path& path);

}  // namespace beliefbench
