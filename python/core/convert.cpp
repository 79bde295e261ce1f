#include "convert.hpp"

#include <fmt/format.h>

#include <bit>
#include <type_traits>
#include <utility>
#include <variant>

#include "beliefbench/model/errors.hpp"

namespace beliefbench::python {

py::str to_text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

Kernel to_kernel(const Reals& values, std::size_t item_bytes) {
  const bool is_matrix = values.ndim() == 2;
  const std::size_t rows = is_matrix ? values.shape(0) : 1;
  const std::size_t columns = is_matrix || values.ndim() == 1 ? values.shape(values.ndim() - 1) : 0;
  if (!std::has_single_bit(rows) || !std::has_single_bit(columns) || columns < 2) {
    throw InputError(fmt::format("{} has the shape {}, but a kernel is 2^k by 2^n with n >= 1", field_name("target"),
                                 std::string(py::str(values.attr("shape")))));
  }
  Kernel kernel(std::countr_zero(rows), std::countr_zero(columns));
  std::copy_n(values.data(), values.size(), kernel.values().begin());
  if (const auto fault = normalise_rows(kernel, allowed_rounding(item_bytes)))
    throw InputError(field_name("target") + ' ' + *fault);
  return kernel;
}

Settings to_settings(const SettingWords& words) {
  Settings settings;
  for (const auto& [name, items] : words) settings[name].items = items;
  return settings;
}

py::dict to_columns(const Table& table) {
  py::dict columns;
  for (const Column& column : table.columns) {
    columns[to_text(column.name)] = std::visit(
        []<class Value>(const std::vector<Value>& values) -> py::object {
          if constexpr (std::is_same_v<Value, std::string>) {
            py::list texts;
            for (const std::string& value : values) texts.append(to_text(value));
            return texts;
          } else {
            return to_array<Value>(values, {values.size()});
          }
        },
        column.values);
  }
  return columns;
}

Table to_table(const py::dict& columns) {
  Table table;
  for (const auto& [name, values] : columns) {
    Column& column = table.columns.emplace_back(Column{name.cast<std::string>(), {}});
    if (py::isinstance<py::list>(values)) {
      column.values = values.cast<Column::Texts>();
    } else if (py::isinstance<py::array_t<double>>(values)) {
      column.values = values.cast<Column::Reals>();
    } else {
      column.values = values.cast<Column::Integers>();
    }
    if (column.size() != table.rows()) throw InputError("the columns differ in length");
  }
  return table;
}

}  // namespace beliefbench::python
