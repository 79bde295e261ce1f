#include "hdf5/reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "hdf5/texts.hpp"
#include "system/descriptor.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

/// The first bytes of the superblock, or none if the file is not HDF5.
std::string superblock_start(const std::filesystem::path& path) {
  std::ifstream file = open_input(path);
  // A user block, as MATLAB writes one, moves it to 512, 1024, 2048 and so on.
  for (std::streamoff offset = 0; file; offset = offset == 0 ? 512 : 2 * offset) {
    std::string start(12, '\0');
    file.seekg(offset).read(start.data(), std::ssize(start));
    if (start.starts_with("\x89HDF\r\n\x1a\n")) return start;
  }
  return {};
}

/// A writer holds a flock unless it was told not to, and from version 3 of the superblock on it sets a flag there.
bool is_open_for_writing(const std::filesystem::path& path, const std::string& superblock) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return (flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
         (superblock[8] == 3 && (superblock[11] & 1) != 0);
}

}  // namespace

bool is_hdf5_file(const std::filesystem::path& path) {
  return !superblock_start(path).empty();
}

std::string file_format_name(const std::filesystem::path& path) {
  return hdf5::Reader(path).text("format").value_or("");
}

namespace hdf5 {

Reader::Reader(std::filesystem::path path) : path_(std::move(path)) {
  const std::string superblock = superblock_start(path_);
  if (superblock.empty()) refuse_file(path_, std::filesystem::is_empty(path_) ? "is empty" : "is not an HDF5 file");
  if (is_open_for_writing(path_, superblock)) {
    refuse_file(
        path_,
        "is open for writing, as in h5py or xarray; close it there, or if that program died, run `h5clear -s` on it");
  }
  const Access access;
  const Handle properties = file_access();
  // With the default driver HDF5 would share the file with h5py in this process, and refuse for their other settings.
  // This is the same driver under another name, since it is told to log nothing.
  H5Pset_fapl_log(properties, nullptr, 0, 0);
  file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, properties));
  if (file_ < 0) refuse_file(path_, fmt::format("the HDF5 file is truncated or damaged ({})", last_error()));
}

void Reader::expect_format(const FileFormat& format, const std::string& telltale) const {
  const std::optional<std::string> name = text("format");
  if (name && *name != format.name) {
    refuse_file(path_, fmt::format("its format is '{}', but a {} file is needed", *name, format.name));
  }
  if (!name && (telltale.empty() || !has(telltale))) {
    refuse_file(path_, fmt::format("is not a {} file: it has no root attribute 'format'{}", format.name,
                                   telltale.empty() ? "" : " and no " + telltale));
  }
  const double version = number("format_version").value_or(1);
  if (!(version >= 1) || version != std::floor(version)) {
    refuse_file(path_, fmt::format("format_version is {}, but must be a whole number from 1", version));
  }
  if (version > format.version) {
    refuse_file(path_, fmt::format("format_version is {}, but this program reads up to {}; use a newer beliefbench",
                                   version, format.version));
  }
}

bool Reader::has(const std::string& name) const {
  const Access access;
  // H5Lexists fails, instead of saying no, if a group on the way is missing.
  const std::string parent = name.substr(0, name.rfind('/'));
  if (!parent.empty() && (!has(parent) || Handle(H5Dopen2(file_, parent.c_str(), H5P_DEFAULT)) >= 0)) return false;
  const htri_t exists = H5Lexists(file_, name.c_str(), H5P_DEFAULT);
  if (exists < 0) refuse_file(path_, fmt::format("cannot look for {}: {}", name, last_error()));
  return exists > 0;
}

Dataset Reader::dataset(const std::string& name) const {
  if (!has(name)) refuse_file(path_, fmt::format("the dataset {} is missing", name));
  return {file_, path_, name};
}

bool Reader::is_link(const std::string& name) const {
  const Access access;
  H5L_info_t link{};
  return H5Lget_info(file_, name.c_str(), &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD;
}

std::vector<std::string> Reader::members_of(const std::string& group) const {
  const Access access;
  if (!has(group)) refuse_file(path_, fmt::format("the group {} is missing", group));
  std::set<std::pair<std::int64_t, std::string>> members;
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    static_cast<decltype(members)*>(found)->emplace(link->corder_valid ? link->corder : 0, name);
    return 0;
  };
  if (H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, kUnsorted, nullptr, collect, &members, H5P_DEFAULT) < 0) {
    refuse_file(path_, fmt::format("cannot read the group {}: {}", group, last_error()));
  }
  std::vector<std::string> names(members.size());
  std::ranges::transform(members, names.begin(), [](const auto& member) { return member.second; });
  return names;
}

Handle Reader::open_attribute(const std::string& name) const {
  if (H5Aexists(file_, name.c_str()) == 0) return Handle();
  Handle attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
  if (attribute < 0) refuse_file(path_, fmt::format("the attribute '{}' is damaged: {}", name, last_error()));
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
  if (count != 1) refuse_file(path_, fmt::format("the attribute '{}' has {} values, but must have one", name, count));
  return attribute;
}

std::optional<double> Reader::number(const std::string& name) const {
  const Access access;
  const Handle attribute = open_attribute(name);
  if (attribute < 0) return std::nullopt;
  double value = 0;
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) < 0) {
    refuse_file(path_, fmt::format("the attribute '{}' is not a number", name));
  }
  return value;
}

std::optional<std::string> Reader::text(const std::string& name) const {
  const Access access;
  const Handle attribute = open_attribute(name);
  if (attribute < 0) return std::nullopt;
  const auto texts = read_texts(attribute, Handle(H5Aget_type(attribute)), 1,
                                [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer) >= 0; });
  if (!texts) refuse_file(path_, fmt::format("the attribute '{}' is damaged, or is not a string", name));
  return as_utf8(texts->front());
}

}  // namespace hdf5
}  // namespace beliefbench
