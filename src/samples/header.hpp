#pragma once

#include "samples/cell_table.hpp"

namespace beliefbench::samples {

/// Takes any title and header off the table's head, and sets its names. Returns the header as it is written, if there
/// is one. A row that is partly like the samples is never skipped, so that a bad cell in it is reported.
std::vector<std::string> take_header(CellTable& table, std::size_t width, char delimiter, const std::string& header);

}  // namespace beliefbench::samples
