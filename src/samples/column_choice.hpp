#pragma once

#include <optional>
#include <string>
#include <vector>

#include "beliefbench/samples/sample_options.hpp"
#include "samples/layout.hpp"

namespace beliefbench::samples {

/// Indices into a layout's variables, from bit 0 up.
struct ColumnChoice {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
};

/// Those of a list of names, numbers from 1 and ranges. `what` names the option in errors.
std::vector<std::size_t> listed_variables(const Layout& layout, const std::string& list, const std::string& what);

/// The first k inputs and the first n outputs; without a number, all that are listed. A side that the options do not
/// list takes the columns that are left, in the file's order. Throws Unsupported if there are too few.
ColumnChoice choose_columns(const Layout& layout, const SampleOptions& options, std::optional<int> k,
                            std::optional<int> n);

/// The same variables in another file: by name if both files have a header, or else by position.
ColumnChoice match_columns(const Layout& original, const ColumnChoice& choice, const Layout& other);

}  // namespace beliefbench::samples
