#include "study/case_data.hpp"

#include <fmt/format.h>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/targets/generators.hpp"
#include "hdf5/file_format.hpp"
#include "results/record.hpp"
#include "study/route.hpp"
#include "study/sample_scores.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

/// Up to this many bits a file is always read, and known by its values. Beyond, it is known by its bytes, so that a
/// case that was too large to read is still the same case when the limit rises.
constexpr int kAlwaysReadBits = 22;

std::string identity_by_bytes(const std::filesystem::path& path, const TargetRequest& request) {
  Record record;
  record.set("bytes", file_id(path));
  for (const std::string& name : target_setting_names()) {
    const std::string value = get_target_setting(request, name);
    if (value != get_target_setting(TargetRequest(), name)) record.set(name, value);
  }
  return text_id(record.line());
}

void check_file_has_size(const TargetRequest& request, int k, int n) {
  if (!request.like.empty() && target_kind(request) == TargetKind::kSampleFile) return;
  const std::optional<KernelShape> own = own_shape(request, k);
  const bool can_narrow = target_kind(request) == TargetKind::kSampleFile;
  if (own && (own->k != k || (can_narrow ? own->n < n : own->n != n))) {
    throw Unsupported(fmt::format("'{}' has no target with k = {} and n = {}: its size is k = {} and n = {}",
                                  request.target, k, n, own->k, own->n));
  }
}

/// The counts are compared too, if they were read.
void check_held_out_apart(const DataRequest& request, const CaseInputs& inputs) {
  const SampleSource& test = request.test;
  const SampleSource& validation = request.validation;
  if (test.name.empty() || validation.name.empty()) return;
  // Over very few patterns, two honest samples of one size can agree by chance.
  const bool same_counts = inputs.test && inputs.validation && inputs.test->columns.size() > 1 &&
                           samples_hash(*inputs.test) == samples_hash(*inputs.validation);
  const bool same_source = test.held ? validation.held && *test.held == *validation.held
                                     : !validation.held && file_id(test.name) == file_id(validation.name);
  if (!same_counts && !same_source) return;
  throw InputError(fmt::format("{} and {} hold the same samples, so the test would guide a choice",
                               field_name("validation"), field_name("test")));
}

void hash_inputs(double pseudocount, CaseData& data) {
  const CaseInputs& inputs = data.inputs();
  const auto hash_of = [](const std::optional<Samples>& samples) {
    return samples ? kernel_hash(count_patterns(*samples)) : "";
  };
  if (inputs.target) data.target_hash = kernel_hash(*inputs.target);
  if (inputs.samples) data.target_hash = kernel_hash(smooth_counts(count_patterns(*inputs.samples), pseudocount));
  data.counts_hash = hash_of(inputs.samples);
  data.test_hash = hash_of(inputs.test);
  data.validation_hash = hash_of(inputs.validation);
}

}  // namespace

DataRequest::DataRequest(const Grid& grid, TargetRequest of_target, KernelShape of_shape)
    : target(std::move(of_target)),
      shape(of_shape),
      test{grid.one("test").value_or("")},
      validation{grid.one("validation").value_or("")},
      n_was_given(grid.was_given("n")) {}

CaseInputs read_inputs(const DataRequest& request, const WarningHandler& warn) {
  const auto [k, n] = request.shape;
  const auto tell = [&](const std::string& name, const Samples& samples) {
    for (const std::string& warning : samples.warnings) warn(warning);
    if (samples.surplus_outputs == 0 || request.n_was_given) return;
    warn(fmt::format("{0}: the network has {1} outputs, so it is compared with the first {1} of {2} columns", name,
                     request.shape.n, request.shape.n + samples.surplus_outputs));
  };
  CaseInputs inputs;
  SampleChoice held_out{k, n, request.target.like};
  const TargetKind kind = target_kind(request.target);
  if (kind == TargetKind::kKernelFile) inputs.target = load_target(request.target, k, n, 0).kernel;
  if (kind == TargetKind::kSampleFile) {
    const Samples& samples = inputs.samples.emplace(load_target_samples(request.target, k, n));
    tell(request.target.target, samples);
    // A wider case may go without the kernel, and measure() tells of this if it does not.
    const std::string unseen = k + n <= kAlwaysListedBits ? unseen_inputs_warning(request.target.target, samples) : "";
    if (!unseen.empty()) warn(unseen);
    inputs.columns = held_out.like = samples.columns;
    held_out.shares_options = true;
  }
  const auto samples_in = [&](const SampleSource& source, bool keeps_rows) -> std::optional<Samples> {
    if (source.name.empty()) return std::nullopt;
    if (!source.held && is_hdf5_file(source.name))
      refuse_file(source.name, "is an HDF5 file, but a text file of samples or counts is needed here");
    held_out.keeps_rows = keeps_rows;
    Samples samples = read_samples(source, request.target.samples, held_out);
    tell(source.name, samples);
    return samples;
  };
  inputs.test = samples_in(request.test, request.keeps_test_rows);
  inputs.validation = samples_in(request.validation, false);
  check_held_out_apart(request, inputs);
  return inputs;
}

std::shared_ptr<const CaseData> load_case_data(const DataRequest& request, const WarningHandler& warn) {
  const TargetRequest& target = request.target;
  auto data = std::make_shared<CaseData>();
  data->kind = target_kind(target);
  for (const std::string& warning : idle_setting_warnings(target)) warn(warning);
  const bool is_small = request.shape.k + request.shape.n <= kAlwaysReadBits;
  data->read = [=] { return read_inputs(request, warn); };
  try {
    if (is_small) {
      hash_inputs(target.pseudocount, *data);
    } else {
      check_file_has_size(target, request.shape.k, request.shape.n);
      check_held_out_apart(request, {});
    }
  } catch (const Unsupported& error) {
    data->unsupported = error;
  }

  data->identity = data->kind == TargetKind::kGenerator ? target.target : data->target_hash;
  if (!is_small || data->unsupported) {
    if (data->kind != TargetKind::kGenerator) data->identity = identity_by_bytes(target.target, target);
    if (!request.test.name.empty()) data->test_hash = identity_by_bytes(request.test.name, target);
    if (!request.validation.name.empty()) data->validation_hash = identity_by_bytes(request.validation.name, target);
    data->counts_hash.clear();
  }
  return data;
}

}  // namespace beliefbench
