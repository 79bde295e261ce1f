#include "io/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "beliefbench/model/errors.hpp"
#include "io/file_formats.hpp"
#include "system/atomic_file.hpp"
#include "system/input_file.hpp"

namespace beliefbench {

namespace {

bool has_format(const std::filesystem::path& path, const FileFormat& format) {
  if (is_hdf5_file(path)) return file_format_name(path) == format.name;
  // The pages of the first two releases name no generator, and are known by their styles.
  constexpr std::array kMarks{R"(<meta name="generator" content="beliefbench">)",
                              "font: 15px/1.5 system-ui, Arial, sans-serif; color: #1c1c1c;",
                              "--ink: #1c1c1c; --faint: #5c636b;"};
  std::string head(1U << 12U, '\0');
  open_input(path).read(head.data(), std::ssize(head));
  if (format.name == per_sample_format().name) return head.starts_with(std::string(kPerSampleColumn) + '\n');
  // Our JSON names its format first.
  if (format.name != page_format().name) return head.substr(0, 100).find('"' + format.name + '"') != std::string::npos;
  return std::ranges::any_of(kMarks, [&](const char* mark) { return head.find(mark) != std::string::npos; });
}

}  // namespace

void check_output(const std::filesystem::path& path, const FileFormat& format,
                  const std::vector<std::filesystem::path>& inputs) {
  std::error_code absent;
  // These can go to a pipe or a device, such as /dev/stdout.
  if ((format.name == page_format().name || format.name == per_sample_format().name) &&
      std::filesystem::is_other(path, absent))
    return;
  for (const std::filesystem::path& input : inputs) {
    if (!std::filesystem::equivalent(path, input, absent)) continue;
    throw InputError(fmt::format("cannot write '{}': it is also an input, and would be lost", path.string()));
  }
  const AtomicFile trial(path);
  const WriterLock no_other_writer(path);
  if (!has_content(path) || has_format(path, format)) return;
  throw InputError(
      fmt::format("'{}' exists and its format is not {}, so it is not replaced; choose another name or delete it",
                  path.string(), format.name));
}

}  // namespace beliefbench
