#pragma once

#include "hdf5/reader.hpp"

namespace beliefbench::hdf5 {

/// Copies every group, dataset, link and attribute that `new_file` lacks, but for the format's optional parts.
/// Throws InputError if one cannot be copied.
void carry_over(const Reader& old, hid_t new_file, const FileFormat& format);

}  // namespace beliefbench::hdf5
