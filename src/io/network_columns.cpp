#include "io/network_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace beliefbench {
namespace {

/// Calls `visit` with the name of each dataset, and a function from a column to its entry there.
template <class Visitor>
void for_each_part(const Visitor& visit) {
  visit("/columns/name", &BitColumn::name);
  visit("/columns/part", &BitColumn::part);
  visit("/columns/zero", [](auto& column) -> decltype(auto) { return column.values[0]; });
  visit("/columns/one", [](auto& column) -> decltype(auto) { return column.values[1]; });
  visit("/columns/counts", &BitColumn::counts);
  visit("/columns/position", &BitColumn::position);
  visit("/columns/among", &BitColumn::among);
}

template <class Part>
using EntryOf = std::remove_cvref_t<std::invoke_result_t<Part, BitColumn&>>;

}  // namespace

void write_columns(hdf5::Writer& writer, const BitColumns& columns) {
  if (columns.empty()) return;
  writer.add_group("/columns");
  for_each_part([&]<class Part>(const char* name, Part part) {
    std::vector<EntryOf<Part>> entries(columns.size());
    std::ranges::transform(columns, entries.begin(), part);
    const auto type = std::integral<EntryOf<Part>> ? hdf5::Writer::kInt64 : hdf5::Writer::kText;
    writer.append(writer.add_dataset(name, type, {entries.size()}), entries);
  });
}

BitColumns read_columns(const hdf5::Reader& reader, std::size_t bits) {
  if (!reader.has("/columns/among")) return {};
  BitColumns columns(bits);
  for_each_part([&]<class Part>(const char* name, Part part) {
    const hdf5::Dataset dataset = reader.dataset(name);
    if (dataset.size() != bits) dataset.refuse(fmt::format("has {} values, but k + n is {}", dataset.size(), bits));
    std::vector<EntryOf<Part>> entries;
    if constexpr (std::integral<EntryOf<Part>>) {
      entries = dataset.read_all<std::int64_t>();
      if (std::ranges::min(entries) < 0) dataset.refuse("holds a number below 0");
    } else {
      entries = dataset.read_texts();
    }
    for (std::size_t bit = 0; bit < bits; ++bit) std::invoke(part, columns[bit]) = entries[bit];
  });
  return columns;
}

}  // namespace beliefbench
