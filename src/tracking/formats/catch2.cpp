#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <string>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace catch2 {

/// A benchmark's own name need not be unique, so those of its test case and sections come before it.
std::string full_name(pugi::xml_node node) {
  std::string name = node.attribute("name").value();
  while (node.name() != std::string_view("TestCase") && !(node = node.parent()).empty())
    name = fmt::format("{}/{}", node.attribute("name").value(), name);
  return name;
}

Metric time_of(pugi::xml_node benchmark, const std::string& name) {
  const auto seconds = [&](const char* part) {
    return 1e-9 * parse_real(benchmark.child(part).attribute("value").value(), fmt::format("{} of '{}'", part, name));
  };
  const auto count = parse_integer(benchmark.attribute("samples").value(), "samples of '" + name + "'", 0, 1 << 30);
  const Summary summary{seconds("mean"), seconds("standardDeviation"), static_cast<std::size_t>(count)};
  Metric time{"real_time"};
  // With --benchmark-no-analysis the deviation is written as 0, which would pass for no noise.
  if (summary.mean > 0 && summary.deviation > 0 && summary.count > 1) {
    time.summary = summary;
  } else {
    time.add(summary.mean);
  }
  return time;
}

pugi::xml_document parsed(const std::string& text) {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw InputError(fmt::format(
        "line {}: invalid XML ({}); the program may not have finished, or printed into its report, which --out FILE "
        "prevents",
        1 + std::ranges::count(std::string_view(text).substr(0, result.offset), '\n'), result.description()));
  }
  return document;
}

Measurements read(const Source& source) {
  const pugi::xml_document document = parsed(source.text);
  const pugi::xml_node run = document.select_node("/Catch2TestRun | /Catch").node();
  if (run.empty()) {
    throw InputError(fmt::format("its root is <{}>, so Catch2's --reporter xml did not write it",
                                 document.document_element().name()));
  }
  const std::string version = run.attribute("catch2-version").as_string("2");
  Measurements all{.toolchain = "Catch2 " + version, .context = {{"version of Catch2", version}}};
  std::map<std::string, int> uses;
  for (const pugi::xpath_node& found : document.select_nodes("//TestCase//BenchmarkResults")) {
    std::string name = full_name(found.node());
    // A test case runs again for each of its sections, and for each value of a generator.
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" #{}", use);
    MeasuredCase& measured = all.cases.emplace_back(MeasuredCase{name, name});
    if (const pugi::xml_node failure = found.node().child("failed"); !failure.empty()) {
      measured.set_status(status_metric(Severity::kFailed, "failed"), failure.attribute("message").value());
    } else {
      measured.metrics.push_back(time_of(found.node(), name));
    }
  }
  if (all.cases.empty())
    throw InputError("no BENCHMARK ran; those tagged [!benchmark] run only if they are named, or their tag is");
  for (const pugi::xpath_node& failed : document.select_nodes("//TestCase[OverallResult/@success = 'false']"))
    all.warnings.push_back(fmt::format("{}: the test '{}' failed", source.path.string(), full_name(failed.node())));
  return all;
}

}  // namespace catch2

Adapter catch2_adapter() {
  return {
      .name = "catch2",
      .description = "Catch2's XML",
      .recognises = [](const Source& source) { return RE2::PartialMatch(source.text, R"((?m)^\s*<(\?xml |Catch))"); },
      .read = catch2::read};
}

}  // namespace beliefbench::tracking
