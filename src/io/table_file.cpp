#include "io/table_file.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <stdexcept>

#include "beliefbench/model/errors.hpp"
#include "hdf5/reader.hpp"
#include "hdf5/writer.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

constexpr const char* kRowDimension = "row";
constexpr std::array kTypes{hdf5::Writer::kInt64, hdf5::Writer::kFloat64, hdf5::Writer::kText};

void write_group(hdf5::Writer& writer, const std::string& group, const Table& table) {
  writer.add_group(group);
  std::vector<hdf5::Writer::DatasetId> columns;
  for (const Column& column : table.columns) {
    if (column.size() != table.rows()) throw std::logic_error("the column " + column.name + " has another length");
    columns.push_back(writer.add_dataset(group + "/" + column.name, kTypes[column.values.index()], {table.rows()}));
    std::visit([&](const auto& cells) { writer.append(columns.back(), cells); }, column.values);
  }
  Column::Integers numbers(table.rows());
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto scale = writer.add_dataset(group + "/" + kRowDimension, hdf5::Writer::kInt64, {table.rows()});
  writer.append(scale, numbers);
  writer.share_dimension(scale, kRowDimension, columns);
}

Column read_column(const std::string& name, const hdf5::Dataset& dataset) {
  if (dataset.kind() == hdf5::Dataset::kIntegers) return {name, dataset.read_all<std::int64_t>()};
  if (dataset.kind() == hdf5::Dataset::kReals) return {name, dataset.read_all<double>()};
  return {name, dataset.read_texts()};
}

/// Nothing unless a table could hold it unchanged.
std::optional<hdf5::Dataset> users_column(const hdf5::Reader& reader, const std::string& name, std::size_t rows) try {
  if (reader.is_link(name)) return std::nullopt;
  hdf5::Dataset dataset = reader.dataset(name);
  if (dataset.shape().empty() || !dataset.is_flat() || dataset.size() != rows || !dataset.fits_64_bits())
    return std::nullopt;
  return dataset;
} catch (const InputError&) {
  return std::nullopt;
}

Table read_group(const hdf5::Reader& reader, const std::string& group, const Table& ours) {
  std::vector<std::string> names = reader.members_of(group);
  const bool has_scale = std::erase(names, kRowDimension) > 0;
  if (names.size() > kMaxTableColumns) {
    refuse_file(reader.path(),
                fmt::format("{} has {} columns, over the limit of {}", group, names.size(), kMaxTableColumns));
  }
  if (names.empty()) return {};
  const std::string model_name = group + "/" + (has_scale ? kRowDimension : names.front());
  const hdf5::Dataset model = reader.dataset(model_name);
  const std::size_t rows = model.size();
  if (rows > kMaxTableRows) model.refuse(fmt::format("has {} rows, over the limit of {}", rows, kMaxTableRows));
  // Each column may be plausible alone, and all together still far more than the file can hold.
  const double bytes = 8.0 * static_cast<double>(rows * names.size());
  if (bytes > hdf5::kAlwaysPlausibleBytes + hdf5::kMaxExpansion * std::filesystem::file_size(reader.path())) {
    model.refuse(fmt::format("is too large: it declares {} rows, over the limit for so small a file", rows));
  }
  Table table;
  for (const std::string& name : names) {
    const std::string path = fmt::format("{}/{}", group, name);
    const auto dataset =
        ours.find(name) != nullptr || !has_scale ? reader.dataset(path) : users_column(reader, path, rows);
    if (!dataset) continue;
    dataset->require_flat();
    if (dataset->size() != rows)
      dataset->refuse(fmt::format("has {} rows, but {} has {}", dataset->size(), model_name, rows));
    table.columns.push_back(read_column(name, *dataset));
  }
  return table;
}

}  // namespace

void write_table_file(const std::filesystem::path& path, const FileFormat& format, const TableGroups& groups) {
  hdf5::Writer writer(path, format);
  for (const auto& [name, table] : groups) write_group(writer, "/" + name, table);
  writer.commit();
}

TableGroups read_table_file(const std::filesystem::path& path, const FileFormat& format,
                            const std::vector<std::string>& groups, const TableGroups& ours) {
  const hdf5::Reader reader(path);
  reader.expect_format(format);
  TableGroups tables;
  for (const std::string& name : groups)
    tables[name] = read_group(reader, "/" + name, ours.contains(name) ? ours.at(name) : Table());
  return tables;
}

}  // namespace beliefbench
