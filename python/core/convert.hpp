#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/study/settings.hpp"

namespace beliefbench::python {

namespace py = pybind11;

using Reals = py::array_t<double, py::array::c_style | py::array::forcecast>;
using Words = std::vector<std::string>;
using SettingWords = std::map<std::string, Words>;

/// What Python holds of a network.
struct HeldNetwork {
  std::shared_ptr<const Network> network;
};

/// Bytes that are not UTF-8, as in some names of files, are replaced.
py::str to_text(std::string_view bytes);

template <class Value>
py::array_t<Value> to_array(std::span<const Value> values, const std::vector<std::size_t>& shape) {
  py::array_t<Value> array(shape);
  std::ranges::copy(values, array.mutable_data());
  return array;
}

inline py::array_t<double> to_array(const Kernel& kernel) {
  return to_array(kernel.values(), {kernel.rows(), kernel.columns()});
}

/// Throws InputError unless it is a kernel, to within the rounding of floats of `item_bytes`.
Kernel to_kernel(const Reals& values, std::size_t item_bytes);
Settings to_settings(const SettingWords& words);

/// As {name: array or list of texts}.
py::dict to_columns(const Table& table);
Table to_table(const py::dict& columns);

/// Each adds one part of the module.
void bind_networks(py::module_& module);
void bind_tasks(py::module_& module);
void bind_reports(py::module_& module);

}  // namespace beliefbench::python
