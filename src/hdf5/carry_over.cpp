#include "hdf5/carry_over.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "hdf5/texts.hpp"
#include "system/input_file.hpp"

namespace beliefbench::hdf5 {
namespace {

class Carrier {
 public:
  Carrier(const Reader& old, hid_t new_file, const FileFormat& format) : old_(old), new_(new_file), format_(format) {}

  void carry_all() {
    std::vector<std::string> paths;
    const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
      static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + name);
      return 0;
    };
    checked(H5Lvisit(old_.file(), H5_INDEX_NAME, kUnsorted, collect, &paths));
    std::vector<std::string> missing = paths;
    std::erase_if(missing, [&](const std::string& path) { return is_in_new(path) || is_ours(path); });
    for (const std::string& path : missing) check_texts(path);
    for (const std::string& path : missing) copy_link(path);
    // Attributes and values may refer to any object, so they come once all are there.
    copy_attributes("/");
    for (const std::string& path : paths) copy_attributes(path);
    for (const std::string& path : missing) copy_references(path);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    refuse_file(old_.path(), fmt::format("is not replaced, since its {} would be lost: {}", at_, cause));
  }

  hid_t checked(hid_t result) const {
    if (result < 0) refuse(last_error());
    return result;
  }

  bool is_ours(const std::string& name) const {
    return std::ranges::any_of(format_.optional_parts, [&](const std::string& part) {
      return part == name || (part.starts_with(name + '/') && old_.has(part));
    });
  }

  bool is_in_new(const std::string& path) const { return H5Lexists(new_, path.c_str(), H5P_DEFAULT) > 0; }

  /// HDF5 would crash on damaged ones as it copied them.
  void check_texts(const std::string& path) const {
    if (old_.is_link(path)) return;
    const Handle dataset(H5Dopen2(old_.file(), path.c_str(), H5P_DEFAULT));
    if (H5Tis_variable_str(Handle(H5Dget_type(dataset))) > 0) old_.dataset(path).read_texts();
  }

  void copy_link(const std::string& path) {
    if (is_in_new(at_ = path)) return;  // It came with its group.
    const Handle with_parents(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(with_parents, 1);
    const Handle bare(H5Pcreate(H5P_OBJECT_COPY));
    H5Pset_copy_object(bare, H5O_COPY_WITHOUT_ATTR_FLAG);
    const char* name = path.c_str();
    checked(old_.is_link(path) ? H5Lcopy(old_.file(), name, new_, name, with_parents, H5P_DEFAULT)
                               : H5Ocopy(old_.file(), name, new_, name, bare, with_parents));
  }

  void copy_attributes(const std::string& path) {
    if (old_.is_link(at_ = path) || !is_in_new(path)) return;
    const Handle from(checked(H5Oopen(old_.file(), path.c_str(), H5P_DEFAULT)));
    const Handle to(checked(H5Oopen(new_, path.c_str(), H5P_DEFAULT)));
    if (H5Iget_type(from) != H5Iget_type(to)) refuse("beliefbench needs that name, so rename it");
    std::vector<std::string> names;
    const H5A_operator2_t collect = [](hid_t, const char* name, const H5A_info_t*, void* found) -> herr_t {
      static_cast<std::vector<std::string>*>(found)->emplace_back(name);
      return 0;
    };
    checked(H5Aiterate2(from, H5_INDEX_NAME, kUnsorted, nullptr, collect, &names));
    for (const std::string& name : names) {
      if (is_ours(at_ = fmt::format("{}@{}", path, name)) || H5Aexists(to, name.c_str()) > 0) continue;
      const Handle source(checked(H5Aopen(from, name.c_str(), H5P_DEFAULT)));
      const Handle type(H5Tcopy(Handle(H5Aget_type(source))));
      const Handle space(H5Aget_space(source));
      const auto read = [&](hid_t as, void* values) { return H5Aread(source, as, values) >= 0; };
      if (H5Tis_variable_str(type) > 0 && !read_texts(source, type, H5Sget_simple_extent_npoints(space), read))
        refuse("it is damaged");
      const Handle copy(checked(H5Acreate2(to, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
      copy_values(
          type, space, [&](void* values) { return H5Aread(source, type, values); },
          [&](void* values) { return H5Awrite(copy, type, values); });
    }
  }

  void copy_references(const std::string& path) {
    if (old_.is_link(at_ = path)) return;
    const Handle source(H5Dopen2(old_.file(), path.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(source));
    if (H5Tdetect_class(type, H5T_REFERENCE) <= 0) return;
    const Handle copy(H5Dopen2(new_, path.c_str(), H5P_DEFAULT));
    copy_values(
        type, Handle(H5Dget_space(source)),
        [&](void* values) { return H5Dread(source, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); },
        [&](void* values) { return H5Dwrite(copy, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); });
  }

  void copy_values(hid_t type, hid_t space, const auto& read, const auto& write) {
    const std::size_t count = checked(H5Sget_simple_extent_npoints(space));
    if (count == 0) return;
    std::vector<char> values(count * H5Tget_size(type));
    checked(read(values.data()));
    redirect(type, values.data(), count);
    checked(write(values.data()));
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data());
  }

  /// Points each reference at the new object of the same name. Dimension scales are made of these, and so is all that
  /// xarray writes, but H5Ocopy() leaves them dangling.
  void redirect(hid_t type, char* values, std::size_t count) {
    if (H5Tdetect_class(type, H5T_REFERENCE) <= 0) return;
    const Handle inner(H5Tget_super(type));
    const std::size_t size = H5Tget_size(type);
    for (char* value = values; value != values + count * size; value += size) {
      if (H5Tget_class(type) == H5T_COMPOUND) {
        for (int member = 0; member < H5Tget_nmembers(type); ++member) {
          redirect(Handle(H5Tget_member_type(type, member)), value + H5Tget_member_offset(type, member), 1);
        }
      } else if (H5Tget_class(type) == H5T_VLEN) {
        hvl_t list{};
        std::memcpy(&list, value, sizeof list);
        redirect(inner, static_cast<char*>(list.p), list.len);
      } else if (H5Tget_class(type) == H5T_ARRAY) {
        redirect(inner, value, size / H5Tget_size(inner));
      } else {
        redirect_one(type, value, size);
      }
    }
  }

  void redirect_one(hid_t type, char* value, std::size_t size) {
    const bool is_region = H5Tequal(type, H5T_STD_REF_DSETREG) > 0;
    if (!is_region && H5Tequal(type, H5T_STD_REF_OBJ) <= 0) refuse("its kind of reference cannot be copied");
    const H5R_type_t kind = is_region ? H5R_DATASET_REGION : H5R_OBJECT;
    std::array<haddr_t, 2> reference{};  // Aligned, unlike a member of a compound.
    std::memcpy(reference.data(), value, size);
    const std::string target = name_from(
        [&](char* name, std::size_t room) { return H5Rget_name(old_.file(), kind, reference.data(), name, room); });
    const Handle region(is_region ? H5Rget_region(old_.file(), kind, reference.data()) : H5I_INVALID_HID);
    // One that is null, or whose object is gone, becomes null.
    if (H5Rcreate(reference.data(), new_, target.c_str(), kind, region) < 0) reference = {};
    std::memcpy(value, reference.data(), size);
  }

  const Reader& old_;
  hid_t new_;
  const FileFormat& format_;
  std::string at_ = "content";  ///< For errors.
};

}  // namespace

void carry_over(const Reader& old, hid_t new_file, const FileFormat& format) {
  Carrier(old, new_file, format).carry_all();
}

}  // namespace beliefbench::hdf5
