#include "beliefbench/io/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "hdf5/reader.hpp"
#include "hdf5/writer.hpp"
#include "io/file_formats.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

void require_tight(const std::filesystem::path& path, double bound) {
  if (bound <= kLoosestBound) return;
  refuse_file(path, fmt::format("the kernel has an error bound of {:.3g}, over the limit of {}, so it may be far from "
                                "its network's",
                                bound, kLoosestBound));
}

void write_kernel(const std::filesystem::path& path, const Kernel& kernel, const Evaluation* evaluation) {
  hdf5::Writer writer(path, kernel_format(), static_cast<double>(kernel.values().size_bytes()));
  writer.append(writer.add_dataset("/kernel", hdf5::Writer::kFloat64, {kernel.rows(), kernel.columns()}),
                kernel.values());
  if (evaluation != nullptr) {
    writer.set_attribute("error_bound", evaluation->error_bound);
    writer.set_attribute("method", evaluation->method);
    writer.set_attribute("eval_seconds", evaluation->eval_seconds);
  }
  writer.commit();
}

hdf5::Dataset open_kernel(const hdf5::Reader& reader) {
  reader.expect_format(kernel_format(), "/kernel");
  return reader.dataset("/kernel");
}

KernelShape shape_of(const hdf5::Dataset& dataset) {
  const std::vector<hsize_t>& shape = dataset.shape();
  const hsize_t rows = shape.size() == 2 ? shape.front() : 1;
  const hsize_t columns = shape.size() == 1 || shape.size() == 2 ? shape.back() : 0;
  if (!std::has_single_bit(rows) || !std::has_single_bit(columns) || columns < 2) {
    dataset.refuse(fmt::format("has the shape {}, but must be 2^k by 2^n with n >= 1{}", dataset.shape_text(),
                               columns == 1 && rows > 1 ? "; from MATLAB or Julia, write the transpose" : ""));
  }
  const KernelShape result{std::countr_zero(rows), std::countr_zero(columns)};
  if (result.k + result.n > kMaxKernelBits) {
    dataset.refuse(fmt::format("is too large: n + k is {}, over the limit of {}", result.k + result.n, kMaxKernelBits));
  }
  return result;
}

// How far from 1 a row's sum may be: by the file's precision, and by what an evaluation says that it left out.
double allowed_sum_error(const hdf5::Reader& reader, const hdf5::Dataset& dataset) {
  const double rounding =
      allowed_rounding(dataset.kind() == hdf5::Dataset::kReals ? dataset.element_bytes() : sizeof(double));
  const double bound = reader.number("error_bound").value_or(0);
  return rounding + std::max(2 * bound, 0.0);
}

}  // namespace

void write_kernel_file(const std::filesystem::path& path, const Kernel& kernel) {
  write_kernel(path, kernel, nullptr);
}

void write_kernel_file(const std::filesystem::path& path, const Evaluation& evaluation) {
  require_tight(path, evaluation.error_bound);
  write_kernel(path, evaluation.kernel, &evaluation);
}

KernelShape read_kernel_shape(const std::filesystem::path& path) {
  const hdf5::Reader reader(path);
  return shape_of(open_kernel(reader));
}

Kernel read_kernel_file(const std::filesystem::path& path) {
  const hdf5::Reader reader(path);
  const hdf5::Dataset dataset = open_kernel(reader);
  require_tight(path, reader.number("error_bound").value_or(0));
  const KernelShape shape = shape_of(dataset);
  Kernel kernel(shape.k, shape.n, dataset.read_all<double>());
  if (const auto fault = normalise_rows(kernel, allowed_sum_error(reader, dataset))) dataset.refuse(*fault);
  return kernel;
}

}  // namespace beliefbench
