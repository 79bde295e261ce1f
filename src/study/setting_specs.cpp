#include "study/setting_specs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/study/target_source.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/text/parse.hpp"
#include "fitting/architecture.hpp"
#include "fitting/hardest/hardest.hpp"
#include "study/setting_parsers.hpp"

namespace beliefbench {

namespace {

constexpr unsigned task_bit(Task task) {
  return 1U << static_cast<unsigned>(task);
}

std::vector<SettingSpec> declared_settings() {
  using namespace parsers;
  using enum SettingSpec::Role;
  using enum SettingSpec::Arity;
  constexpr unsigned kRun = task_bit(Task::kRun);
  constexpr unsigned kBuild = task_bit(Task::kBuild);
  constexpr unsigned kEval = task_bit(Task::kEval);
  constexpr unsigned kFit = task_bit(Task::kFit);
  constexpr unsigned kHardest = task_bit(Task::kHardest);
  constexpr unsigned kEvaluating = kRun | kBuild | kEval | kFit | kHardest;
#define BELIEFBENCH_DECLARE(member, ...) {.column = #member, .field = &Case::member, __VA_ARGS__},
  std::vector<SettingSpec> specs{
      BELIEFBENCH_COLUMNS_AND_SETTINGS(BELIEFBENCH_SKIP, BELIEFBENCH_SKIP, BELIEFBENCH_SKIP, BELIEFBENCH_DECLARE)};
#undef BELIEFBENCH_DECLARE
  const auto add = [&](const std::string& name, unsigned tasks, const SettingSpec::Parser& parse,
                       const std::string& fallback, const std::string& help) -> SettingSpec& {
    return specs.emplace_back(
        SettingSpec{.name = name, .tasks = tasks, .arity = kOne, .parse = parse, .fallback = fallback, .help = help});
  };
  for (const std::string& name : target_setting_names()) {
    const auto parse = [name](const std::string& text, const Source& source) {
      TargetRequest scratch;
      set_target_setting(scratch, name, text, source.what);
      return Values{text};
    };
    add(name, ~kHardest, parse, get_target_setting({}, name), target_setting_help(name)).arity = kJoined;
  }
  add("test", kRun | kEval | kFit, file, "",
      "Held-out samples, for their mean log-likelihood in nats; they guide no choice");
  add("per-sample", kEval, file, "", "A CSV file to write, with the log-likelihood of each row of the test samples");
  add("validation", kRun | kFit, file, "",
      "Held-out samples that choose a fit's weight decay, stop and restart, or a construction's pseudocount");
  add("repetitions", kRun, integers(1, 100'000), "1", "Timings of each case");
  add("shard", kRun, any_text, "", "Run one part of the study: I/N counted from 0, or 'auto' under Slurm or mpirun");
  add("architecture", kFit, any_text, "",
      joined(architecture_forms()) + ", with M hidden units (default: the shape of the start)");
  add("from", kFit, file, "", "A network file to start from (default: random weights)");
  add("objective", kFit, any_text, "",
      "What to minimise: kl, the mean KL over inputs, or tv, the worst input's total variation (default: kl)");
  add("restarts", kFit, integers(1, fitting::kMaxRestarts), "",
      "The number of starts (default: 20; 100 for up to 12 units without validation; 4 on wide samples; or 1 from a "
      "network, to which the others add noise)");
  add("iterations", kFit | kHardest, integers(1, fitting::kMaxIterations), "",
      "The most steps of L-BFGS from one start (default: 2000)");
  add("weight-decay", kFit, reals, "",
      "A decay, or a list for validation to choose from (default: 0, or 1e-2,1e-3,1e-4,1e-5,0 with validation; "
      "on wide samples it follows from their number)")
      .arity = kJoined;
  add("architecture", kHardest, any_text, "", joined(architecture_forms()) + ", with M hidden units");
  add("restarts", kHardest, integers(1, fitting::kMaxRestarts), std::to_string(fitting::kFinalistRestarts),
      "The random starts that the hardest target must withstand");
  add("out", kRun, file, "results.h5", "The results file, which is resumed if it exists");
  add("out", kBuild | kFit, file, "", "The network file to write");
  add("out", task_bit(Task::kTarget) | kEval | kHardest, file, "", "The kernel file to write (default: none)");

  for (SettingSpec& spec : specs) {
    const std::string& usual = spec.unnamed.empty() ? spec.fallback : spec.unnamed;
    // The first has no usual value, and could not be parsed without a registry.
    if (!spec.column.empty() && !usual.empty() && spec.place > 0) spec.usual = spec.parse(usual, {spec.name}).front();
  }
  std::ranges::stable_sort(specs, {}, &SettingSpec::place);
  return specs;
}

bool is_unmeasured(const Cell& value) {
  const std::string text = cell_text(value);
  return text.empty() || text == "-1" || text.ends_with("nan");
}

}  // namespace

Cell SettingSpec::value_in(const Case& row) const {
  const Cell value = std::visit([&](auto member) { return Cell(row.*member); }, field);
  return !is_original() && usual && is_unmeasured(value) ? *usual : value;
}

bool SettingSpec::is_usual_in(const Case& row) const {
  return value_in(row) == usual || is_unmeasured(value_in(row));
}

void SettingSpec::set(Case& row, const Cell& value) const {
  std::visit([&]<class Value>(Value Case::*member) { row.*member = std::get<Value>(value); }, field);
}

const std::vector<SettingSpec>& setting_specs() {
  static const std::vector<SettingSpec> specs = declared_settings();
  return specs;
}

const std::vector<const SettingSpec*>& identifying_settings() {
  static const std::vector<const SettingSpec*> identifying = [] {
    std::vector<const SettingSpec*> specs;
    for (const SettingSpec& spec : setting_specs()) {
      if (!spec.column.empty() && spec.role != SettingSpec::kLimit) specs.push_back(&spec);
    }
    return specs;
  }();
  return identifying;
}

std::vector<SettingInfo> settings_of(Task task) {
  std::vector<SettingInfo> settings;
  for (const SettingSpec& spec : setting_specs()) {
    if (!spec.serves(task)) continue;
    const bool is_list = task == Task::kRun && spec.arity == SettingSpec::kList;
    const bool adds_default = !spec.fallback.empty() && spec.help.find("default") == std::string::npos;
    settings.push_back(
        {spec.name, (is_list ? "[list] " : "") + spec.help + (adds_default ? " (default: " + spec.fallback + ")" : ""),
         is_list && spec.name == spec.column});
  }
  return settings;
}

std::string case_name(const Case& row) {
  constexpr std::size_t kAlwaysNamed = 4;
  std::string name = fmt::format("{}/n:{}/k:{}/{}", row.construction, row.n, row.k, row.target);
  for (const SettingSpec* spec : std::span(identifying_settings()).subspan(kAlwaysNamed)) {
    if (!spec->is_usual_in(row)) name += fmt::format("/{}:{}", spec->name, cell_text(spec->value_in(row)));
  }
  return name;
}

}  // namespace beliefbench
