#pragma once

#include "beliefbench/model/bit_column.hpp"
#include "hdf5/reader.hpp"
#include "hdf5/writer.hpp"

namespace beliefbench {

/// The group /columns of a network file, which is absent if there are none.
void write_columns(hdf5::Writer& writer, const BitColumns& columns);
BitColumns read_columns(const hdf5::Reader& reader, std::size_t bits);

}  // namespace beliefbench
