#include "tracking/formats/counts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace counting {
namespace {

constexpr int kFormatVersion = 1;
/// In the order of Outcome.
constexpr std::array kOutcomeNames{"ok", "skipped", "uncounted", "failed"};
constexpr std::array kSeverities{Severity::kOk, Severity::kUnmeasured, Severity::kUnmeasured, Severity::kFailed};

const char* outcome_name(Outcome outcome) {
  return kOutcomeNames.at(static_cast<std::size_t>(outcome));
}

nlohmann::ordered_json case_as_json(const CaseCount& count) {
  nlohmann::ordered_json entry{{"name", count.name}, {"status", outcome_name(count.outcome)}};
  if (!count.message.empty()) entry["message"] = count.message;
  if (count.outcome != Outcome::kOk) return entry;
  double calls = 0;
  for (const auto& [function, its_calls] : count.work.allocator_callers) calls += its_calls;
  entry.update({{"iterations", std::llround(count.iterations)},
                {kFigures[0], count.work.instructions},
                {kFigures[1], calls},
                {kFigures[2], count.work.allocator_instructions},
                {"spread", count.spread},
                {"functions", count.work.functions},
                {"allocator_callers", count.work.allocator_callers}});
  return entry;
}

MeasuredCase case_in(const nlohmann::json& entry, const std::string& machine) {
  // Two runs say little about how far a third may fall.
  constexpr double kSpreadsInBound = 3;
  // A call takes about 50 instructions, so with this bound on each side a change in calls is worth 1% of the work.
  constexpr double kCallsPerInstruction = 1e-4;
  const std::string name = entry.at("name");
  MeasuredCase measured{name, name, machine};
  const std::size_t status =
      parse_choice(entry.at("status").get<std::string>(), "status", {kOutcomeNames.begin(), kOutcomeNames.end()});
  measured.set_status(status_metric(kSeverities.at(status), kOutcomeNames.at(status)), entry.value("message", ""));
  if (!measured.was_timed()) return measured;
  const double instructions = entry.at(kFigures[0]);
  if (!(instructions > 0)) throw InputError("its instructions are not above zero");
  const auto add = [&](const char* figure, Metric::Use use, double bound, const char* parts) {
    const double value = entry.at(figure);
    measured.metrics.push_back({.name = figure,
                                .quantity = {"", "", Better::kLower, Noise::kWork},
                                .use = use,
                                .samples = {value},
                                .bound = bound + kSpreadsInBound * entry.value("spread", 0.0) * value,
                                .text = parts_as_text(entry.value(parts, Parts()))});
  };
  add(kFigures[0], Metric::kEverywhere, 0, "functions");
  add(kFigures[1], Metric::kEverywhere, kCallsPerInstruction * instructions, "allocator_callers");
  add(kFigures[2], Metric::kOnRequest, 0, "");
  return measured;
}

Measurements read(const Source& source) {
  std::string place;
  try {
    const nlohmann::json document = nlohmann::json::parse(source.text);
    if (document.at("format_version") != kFormatVersion)
      throw InputError(fmt::format("its format_version is {}; a newer beliefbench may read it",
                                   document.at("format_version").dump()));
    Measurements all{.commit = document.at("commit"), .toolchain = document.at("toolchain")};
    document.at("context").get_to(all.context);
    std::set<std::string> names;
    for (const nlohmann::json& entry : document.at("cases")) {
      place = fmt::format("case {}: ", all.cases.size() + 1);
      const MeasuredCase& measured = all.cases.emplace_back(case_in(entry, document.at("machine")));
      if (!names.insert(measured.name).second) throw InputError("'" + measured.name + "' is there twice");
      if (measured.was_timed() && entry.contains("message"))
        all.warnings.push_back(
            fmt::format("{}: {}: {}", source.path.string(), measured.name, entry.value("message", "")));
    }
    return all;
  } catch (const std::exception& error) {
    throw InputError(place + json_cause(error));
  }
}

void review(const CasePair& /*pair*/, const Criteria& /*criteria*/, std::vector<Finding>& findings) {
  const char* uncounted = outcome_name(Outcome::kUncounted);
  for (Finding& each : findings) {
    const bool is_worse = each.verdict == Verdict::kWorse;
    if (!is_status(each.after.quantity)) {
      if (is_worse) each.note = growth_note(each.before.text, each.after.text);
    } else if (each.after.text == uncounted || (each.verdict == Verdict::kBetter && each.before.text == uncounted)) {
      // That is valgrind's limit, and says nothing of the program.
      each.verdict = Verdict::kInconclusive;
    } else if (is_worse && each.after.text == outcome_name(Outcome::kSkipped)) {
      each.verdict = Verdict::kVanished;
    }
  }
}

}  // namespace

std::string counts_as_json(const std::vector<CaseCount>& cases, const std::string& valgrind_version) {
  const Measurements& suite =
      std::ranges::max_element(cases, {}, [](const CaseCount& each) { return each.suite.context.size(); })->suite;
  // Valgrind shows every program a CPU of its own, so hosts of one architecture are one machine.
  utsname system{};
  uname(&system);
  std::map<std::string, std::string> context = suite.context;
  std::erase_if(context, [](const auto& each) {
    return each.second.empty() || each.first == "CPU" || each.first == "set of CPU caches";
  });
  context["architecture"] = system.machine;
  context["version of valgrind"] = valgrind_version;
  nlohmann::ordered_json document{{"format", kFormat},
                                  {"format_version", kFormatVersion},
                                  {"commit", suite.commit},
                                  {"machine", std::string("valgrind ") + system.machine},
                                  {"toolchain", suite.toolchain},
                                  {"context", context}};
  for (const CaseCount& each : cases) document["cases"].push_back(case_as_json(each));
  return document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace counting

Adapter counts_adapter() {
  return {.name = "counts",
          .description = "the file of `beliefbench count`",
          .recognises =
              [](const Source& source) {
                return RE2::PartialMatch(source.text, fmt::format(R"("format"\s*:\s*"{}")", counting::kFormat));
              },
          .read = counting::read,
          .review = counting::review};
}

}  // namespace beliefbench::tracking
