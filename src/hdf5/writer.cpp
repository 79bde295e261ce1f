#include "hdf5/writer.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <array>
#include <system_error>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "hdf5/carry_over.hpp"
#include "hdf5/texts.hpp"
#include "system/input_file.hpp"

namespace beliefbench::hdf5 {
namespace {

void require_room(const AtomicFile& output, double payload_bytes) {
  constexpr double kMetadataBytes = 32 << 10;
  const double needed = 1.002 * payload_bytes + kMetadataBytes;
  std::error_code unknown;
  const std::filesystem::space_info disk = std::filesystem::space(output.temporary(), unknown);
  if (unknown || disk.capacity == 0 || needed <= static_cast<double>(disk.free)) return;
  throw InputError(fmt::format("cannot write '{}': no space left on the disk, which has {} of the {:.0f} bytes needed",
                               output.destination().string(), disk.free, needed));
}

// Of even size, since the last chunk takes the room of a whole one.
std::vector<hsize_t> chunk_shape(std::vector<hsize_t> shape) {
  hsize_t room = 1U << 16U;
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    *extent = block_count(*extent, block_count(*extent, room));
    room /= *extent;
  }
  return shape;
}

// H5Fget_file_image() gives an open file a wrong checksum, so the bytes are taken once it has been closed.
herr_t keep_image_on_closing(hid_t properties, Writer::Image& image) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.udata = &image;
  callbacks.udata_copy = [](void* kept) { return kept; };
  callbacks.udata_free = [](void*) { return 0; };
  callbacks.image_free = [](void* bytes, H5FD_file_image_op_t, void* kept) {
    static_cast<Writer::Image*>(kept)->reset(bytes);
    return 0;
  };
  return H5Pset_file_image_callbacks(properties, &callbacks);
}

Handle type_named(Writer::Type type) {
  const std::array types{H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_DOUBLE, H5T_C_S1};
  Handle copy(H5Tcopy(types[type]));
  if (type == Writer::kText) {
    H5Tset_size(copy, H5T_VARIABLE);
    H5Tset_cset(copy, H5T_CSET_UTF8);
  }
  return copy;
}

}  // namespace

Writer::Writer(const std::filesystem::path& destination, FileFormat format, std::optional<double> streamed_bytes)
    : output_(destination), format_(std::move(format)), in_memory_(!streamed_bytes) {
  const Access access;
  const Handle properties = file_access();
  // From this version of the format on, all metadata has checksums, the index of chunks too.
  checked(H5Pset_libver_bounds(properties, H5F_LIBVER_V110, H5F_LIBVER_LATEST));
  if (streamed_bytes) {
    require_room(output_, *streamed_bytes);
  } else {
    checked(H5Pset_fapl_core(properties, std::size_t{1} << 20U, false));
    checked(keep_image_on_closing(properties, image_));
  }
  file_ = Handle(checked(H5Fcreate(output_.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, properties)));
  set_attribute("format", format_.name);
  set_attribute("format_version", std::int64_t{format_.version});
}

// Closing writes, and HDF5 2 crashes if that fails. So a file that cannot be flushed is left open.
Writer::~Writer() {
  const Access access;
  if (file_ < 0 || in_memory_ || H5Fflush(file_, H5F_SCOPE_LOCAL) >= 0) return;
  note_failed_write();
  for (OpenDataset& dataset : datasets_) dataset.handle.release();
  file_.release();
}

void Writer::set_attribute(const std::string& name, const std::string& value) {
  const char* letters = value.c_str();
  write_attribute(file_, name, kText, &letters);
}

void Writer::add_group(const std::string& name) {
  const Access access;
  const Handle properties(H5Pcreate(H5P_GROUP_CREATE));
  H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_obj_track_times(properties, false);
  const Handle group(checked(H5Gcreate2(file_, name.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT)));
}

Writer::DatasetId Writer::add_dataset(const std::string& name, Type type, const std::vector<hsize_t>& shape) {
  const Access access;
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  // Without times, equal content gives equal bytes.
  H5Pset_obj_track_times(properties, false);
  // A checksum on data takes chunks, which an empty array cannot have.
  if (type != kText && std::ranges::find(shape, 0) == shape.end()) {
    checked(H5Pset_chunk(properties, static_cast<int>(shape.size()), chunk_shape(shape).data()));
    checked(H5Pset_fletcher32(properties));
  }
  Handle dataset(
      checked(H5Dcreate2(file_, name.c_str(), type_named(type), space, H5P_DEFAULT, properties, H5P_DEFAULT)));
  datasets_.push_back({std::move(dataset), type == kText ? std::optional(Hasher()) : std::nullopt});
  return datasets_.size() - 1;
}

void Writer::append(DatasetId id, std::span<const std::string> values) {
  add_texts(datasets_[id].text_checksum.value(), values);
  std::vector<const char*> pointers;
  pointers.reserve(values.size());
  for (const std::string& value : values) pointers.push_back(value.c_str());
  append_as(id, kText, pointers.size(), pointers.data());
}

void Writer::share_dimension(DatasetId scale, const std::string& name, const std::vector<DatasetId>& datasets) {
  const Access access;
  checked(H5DSset_scale(datasets_[scale].handle, name.c_str()));
  for (const DatasetId dataset : datasets) {
    checked(H5DSattach_scale(datasets_[dataset].handle, datasets_[scale].handle, 0));
  }
}

void Writer::commit() {
  const Access access;
  for (const OpenDataset& dataset : datasets_) {
    if (!dataset.text_checksum) continue;
    const std::uint64_t checksum = dataset.text_checksum->value();
    write_attribute(dataset.handle, kTextChecksum, kInt64, &checksum);
  }
  const std::filesystem::path& old = output_.destination();
  if (has_content(old) && is_hdf5_file(old)) carry_over(Reader(old), file_, format_);
  checked(H5Fflush(file_, H5F_SCOPE_LOCAL));
  for (OpenDataset& dataset : datasets_) checked(H5Dclose(dataset.handle.release()));
  const std::size_t image_bytes = in_memory_ ? checked(H5Fget_file_image(file_, nullptr, 0)) : 0;
  checked(H5Fclose(file_.release()));
  if (in_memory_) output_.append({static_cast<const char*>(image_.get()), image_bytes});
  output_.commit();
}

hid_t Writer::checked(hid_t result) const {
  if (result >= 0) return result;
  if (!in_memory_) note_failed_write();
  throw InputError(fmt::format("cannot write '{}': {}", output_.destination().string(), last_error()));
}

void Writer::write_attribute(hid_t object, const std::string& name, Type type, const void* value) {
  const Access access;
  const Handle stored = type_named(type);
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(checked(H5Acreate2(object, name.c_str(), stored, scalar, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, stored, value));
}

void Writer::append_as(DatasetId id, Type type, hsize_t count, const void* values) {
  if (count == 0) return;
  const Access access;
  OpenDataset& open = datasets_[id];
  const Handle in_file(H5Dget_space(open.handle));
  if (H5Sget_simple_extent_ndims(in_file) == 1) {
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &open.written, nullptr, &count, nullptr));
  }
  const Handle in_memory(H5Screate_simple(1, &count, nullptr));
  checked(H5Dwrite(open.handle, type_named(type), in_memory, in_file, H5P_DEFAULT, values));
  open.written += count;
}

}  // namespace beliefbench::hdf5
