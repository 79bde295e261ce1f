#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "beliefbench/text/parse.hpp"
#include "hdf5/file_format.hpp"
#include "system/input_file.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {

Adapter results_adapter();
Adapter plain_json_adapter();
Adapter counts_adapter();
Adapter catch2_adapter();
Adapter google_benchmark_adapter();

std::span<const Adapter> adapters() {
  // An XML report may hold a line that starts with a brace.
  // A suite is known by its --help before it is asked for a --version, which some would take as a cue to run.
  static const std::array kAll{catch2_adapter(), plain_json_adapter(), counts_adapter(), google_benchmark_adapter(),
                               results_adapter()};
  return kAll;
}

Adapter adapter_named(const std::string& name) {
  const auto found = std::ranges::find(adapters(), name, &Adapter::name);
  return found == adapters().end() ? Adapter() : *found;
}

Measurements read_source(const Source& source) try {
  if (!source.is_hdf5 && trim(source.text).empty())
    throw InputError("the file is empty; the benchmark may have crashed or matched nothing");
  std::vector<std::string> formats;
  for (const Adapter& adapter : adapters()) {
    formats.emplace_back(adapter.description);
    if (!adapter.recognises(source)) continue;
    Measurements all = adapter.read(source);
    all.format = adapter.name;
    all.source = source.path.string();
    return all;
  }
  throw InputError("neither " + joined(formats, " nor "));
} catch (const InputError& error) {
  if (source.is_hdf5) throw;
  refuse_file(source.path, error.marked());
}

Measurements read_measurements(const std::filesystem::path& path) {
  constexpr std::size_t kMaxTextBytes = std::size_t{256} << 20U;
  const bool is_hdf5 = path.extension() == ".h5" || (std::filesystem::is_regular_file(path) && is_hdf5_file(path));
  return read_source({path, is_hdf5 ? "" : read_text_file(path, kMaxTextBytes), is_hdf5});
}

std::string json_cause(const std::exception& error) {
  std::string cause = error.what();
  RE2::Replace(&cause, R"(^\[json\S* )", "");
  return cause;
}

void WholeIds::add(const std::string& format, const std::string& id) {
  const auto partial_id = adapter_named(format).partial_id;
  if (partial_id != nullptr && partial_id(id) != id) wholes_[partial_id(id)] = id;
}

}  // namespace beliefbench::tracking
