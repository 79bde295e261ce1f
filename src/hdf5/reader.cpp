#include "hdf5/reader.hpp"

#include <fmt/format.h>

#include <cmath>

#include "system/input_file.hpp"

namespace beliefbench::hdf5 {

Reader::Reader(std::filesystem::path path) : path_(std::move(path)) {
  if (!is_hdf5_file(path_)) refuse_file(path_, std::filesystem::is_empty(path_) ? "is empty" : "is not an HDF5 file");
  const Access access;
  const Handle properties = file_access();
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
  const std::size_t slash = name.rfind('/');
  if (slash != 0 && slash != std::string::npos && !has(name.substr(0, slash))) return false;
  const htri_t exists = H5Lexists(file_, name.c_str(), H5P_DEFAULT);
  if (exists < 0) refuse_file(path_, fmt::format("cannot look for {}: {}", name, last_error()));
  return exists > 0;
}

Dataset Reader::dataset(const std::string& name) const {
  if (!has(name)) refuse_file(path_, fmt::format("the dataset {} is missing", name));
  return {file_, path_, name};
}

std::vector<std::string> Reader::datasets_in(const std::string& group) const {
  const Access access;
  if (!has(group)) refuse_file(path_, fmt::format("the group {} is missing", group));
  const auto require = [&](bool done) {
    if (!done) refuse_file(path_, fmt::format("cannot read the group {}: {}", group, last_error()));
  };
  const Handle opened(H5Gopen2(file_, group.c_str(), H5P_DEFAULT));
  require(opened >= 0);
  unsigned order_flags = 0;
  H5Pget_link_creation_order(Handle(H5Gget_create_plist(opened)), &order_flags);
  const H5_index_t order = (order_flags & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;

  std::vector<std::string> members;
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  require(H5Literate(opened, order, H5_ITER_INC, nullptr, collect, &members) >= 0);
  std::erase_if(members, [&](const std::string& name) {
    const Handle member(H5Oopen(opened, name.c_str(), H5P_DEFAULT));
    require(member >= 0);
    return H5Iget_type(member) != H5I_DATASET;
  });
  return members;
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
  const auto require = [&](bool done) {
    if (!done) refuse_file(path_, fmt::format("the attribute '{}' is not a readable string", name));
  };
  const Handle stored_type(H5Aget_type(attribute));
  require(H5Tget_class(stored_type) == H5T_STRING && H5Tget_size(stored_type) < kAlwaysPlausibleBytes);
  return read_strings(stored_type, 1, [&](hid_t type, void* buffer) { require(H5Aread(attribute, type, buffer) >= 0); })
      .front();
}

}  // namespace beliefbench::hdf5
