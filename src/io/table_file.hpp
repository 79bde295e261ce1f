#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "beliefbench/model/table.hpp"
#include "hdf5/file_format.hpp"

namespace beliefbench {

/// By the name of the group, without a slash.
using TableGroups = std::map<std::string, Table>;

inline constexpr std::size_t kMaxTableRows = 10'000'000;
inline constexpr std::size_t kMaxTableColumns = 1000;

/// Replaces the file atomically, keeping what else it holds. Each column is a dataset, in order. Each group also gets
/// the dimension scale `row`, which all its columns share, so no column may have that name.
void write_table_file(const std::filesystem::path& path, const FileFormat& format, const TableGroups& groups);

/// Reads the groups named, without `row`. Throws InputError if the file is damaged, of another format or of a newer
/// version, or lacks one of them. A column has the type that it has in the file. A member that cannot be a column, such
/// as a link or an array of another shape, is a user's and is passed over, unless `ours` has a column of its name.
TableGroups read_table_file(const std::filesystem::path& path, const FileFormat& format,
                            const std::vector<std::string>& groups, const TableGroups& ours = {});

}  // namespace beliefbench
