#include "beliefbench/study/target_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/text/parse.hpp"
#include "hdf5/file_format.hpp"

namespace beliefbench {
namespace {

/// One of the settings that say how to read a sample file.
struct SampleSetting {
  std::string name;
  std::string SampleOptions::*field;
  std::string help;
  std::vector<std::string> choices = {};
};

const std::vector<SampleSetting>& sample_settings() {
  static const std::vector<SampleSetting> settings{
      {"inputs", &SampleOptions::inputs,
       "The columns of a sample file that are y, by name or by number from 1 (default: the first k)"},
      {"outputs", &SampleOptions::outputs, "The columns that are x, such as a,b or 3..8 (default: the next n)"},
      {"counts", &SampleOptions::counts,
       "The column of counts or probabilities, by name or number; or none (default: the one named count, counts, freq "
       "or frequency)"},
      {"missing", &SampleOptions::missing, "What an incomplete row leads to", {"error", "drop"}},
      {"header", &SampleOptions::header, "Whether a sample file's first row names its columns", {"auto", "yes", "no"}},
  };
  return settings;
}

const SampleSetting& sample_setting(const std::string& name) {
  const auto found = std::ranges::find(sample_settings(), name, &SampleSetting::name);
  if (found == sample_settings().end()) throw InputError(unknown_name_message("setting", name, target_setting_names()));
  return *found;
}

// A request may also have been filled in by a program, past set_target_setting().
const SampleOptions& checked_sample_options(const TargetRequest& request) {
  TargetRequest scratch;
  for (const std::string& name : target_setting_names()) {
    set_target_setting(scratch, name, get_target_setting(request, name), field_name(name));
  }
  return request.samples;
}

Kernel read_kernel_of_shape(const std::string& path, int k, int n) {
  if (const KernelShape own = read_kernel_shape(path); own != KernelShape{k, n}) {
    throw Unsupported(
        fmt::format("{}: mismatched shapes: the kernel has k = {} and n = {}, but k = {} and n = {} are needed", path,
                    own.k, own.n, k, n));
  }
  return read_kernel_file(path);
}

}  // namespace

std::vector<std::string> target_setting_names() {
  std::vector<std::string> names;
  for (const SampleSetting& setting : sample_settings()) names.push_back(setting.name);
  names.emplace_back("pseudocount");
  return names;
}

std::string target_setting_help(const std::string& name) {
  if (name == "pseudocount") return "Added to the count of every pattern of a sample file";
  const SampleSetting& setting = sample_setting(name);
  return setting.choices.empty() ? setting.help : setting.help + ": " + joined(setting.choices);
}

void set_target_setting(TargetRequest& request, const std::string& name, const std::string& value,
                        const std::string& what) {
  if (name == "pseudocount") {
    request.pseudocount = parse_real(value, what) + 0.0;
    if (request.pseudocount < 0) throw InputError(fmt::format("{}: '{}' is below 0", what, value));
    return;
  }
  const SampleSetting& setting = sample_setting(name);
  if (!setting.choices.empty()) parse_choice(value, what, setting.choices);
  request.samples.*setting.field = value;
}

std::string get_target_setting(const TargetRequest& request, const std::string& name) {
  return name == "pseudocount" ? fmt::format("{}", request.pseudocount) : request.samples.*sample_setting(name).field;
}

std::vector<std::string> idle_setting_warnings(const TargetRequest& request) {
  const bool has_settings =
      request.pseudocount > 0 || !(request.samples.inputs + request.samples.outputs + request.samples.counts).empty();
  if (!has_settings || target_kind(request) == TargetKind::kSampleFile) return {};
  return {request.target + ": is not a file of samples, so a choice of columns or a pseudocount does not change it"};
}

TargetKind target_kind(const TargetRequest& request) {
  if (request.held) return TargetKind::kSampleFile;
  const std::string& target = request.target;
  if (is_generator(target)) {
    canonical_generator(target);
    return TargetKind::kGenerator;
  }
  std::error_code ignored;
  const std::string name = target.substr(0, target.find(':'));
  if (name.find_first_of("./") == std::string::npos && !std::filesystem::exists(target, ignored)) {
    throw InputError(unknown_name_message("target", name, generator_names()) + ", or a file that exists");
  }
  const std::filesystem::path extension = std::filesystem::path(target).extension();
  const bool named_hdf5 = extension == ".h5" || extension == ".hdf5";
  return is_hdf5_file(target) || named_hdf5 ? TargetKind::kKernelFile : TargetKind::kSampleFile;
}

std::optional<KernelShape> own_shape(const TargetRequest& request, std::optional<int> k) {
  const TargetKind kind = target_kind(request);
  if (kind == TargetKind::kGenerator) return std::nullopt;
  if (kind == TargetKind::kKernelFile) return read_kernel_shape(request.target);
  return sample_shape({request.target, request.held}, checked_sample_options(request), k);
}

LoadedTarget load_target(const TargetRequest& request, int k, int n, std::uint64_t seed) {
  const TargetKind kind = target_kind(request);
  if (kind == TargetKind::kSampleFile) {
    check_kernel_size(k, n);
    Samples samples = load_target_samples(request, k, n);
    std::vector<std::string> warnings = samples.warnings;
    if (std::string unseen = unseen_inputs_warning(request.target, samples); !unseen.empty())
      warnings.push_back(std::move(unseen));
    return {smooth_counts(count_patterns(samples), request.pseudocount), std::move(warnings), std::move(samples)};
  }
  return {kind == TargetKind::kGenerator ? generate_target(request.target, k, n, seed)
                                         : read_kernel_of_shape(request.target, k, n),
          idle_setting_warnings(request)};
}

Samples load_target_samples(const TargetRequest& request, int k, int n) {
  if (target_kind(request) != TargetKind::kSampleFile) {
    throw InputError(fmt::format("the target '{}' has no counts: it is not a text file of samples", request.target));
  }
  return read_samples({request.target, request.held}, checked_sample_options(request), {k, n, request.like});
}

std::string unseen_inputs_warning(const std::string& name, const Samples& samples) {
  check_kernel_size(samples.k, samples.n());
  std::vector<bool> seen(state_count(samples.k));
  for (std::size_t row = 0; row < samples.counts.size(); ++row) seen[samples.state(row) % seen.size()] = true;
  const auto unseen = std::count(seen.begin(), seen.end(), false);
  if (unseen == 0) return "";
  return fmt::format("{}: {} of the {} inputs never occur(s), the first being y = {}; each gets a uniform row", name,
                     unseen, seen.size(), std::find(seen.begin(), seen.end(), false) - seen.begin());
}

}  // namespace beliefbench
