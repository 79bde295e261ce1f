#include <fmt/format.h>

#include <optional>
#include <tuple>
#include <utility>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/study/single_network.hpp"
#include "beliefbench/study/study.hpp"
#include "beliefbench/targets/generators.hpp"
#include "function_construction.hpp"

namespace beliefbench::python {

namespace {

/// A target that has been checked.
struct HeldKernel {
  Kernel kernel;
};

py::dict figures_of(const NetworkSummary& summary, py::list& notes) {
  py::dict figures;
  for (const auto& [name, value, caveat, is_timing] : summary.figures) {
    const auto* text = std::get_if<std::string>(&value);
    figures[to_text(name)] = text != nullptr ? py::object(to_text(*text)) : py::cast(value);
    if (!caveat.empty()) notes.append(to_text(name) + py::str(" ") + to_text(caveat));
  }
  return figures;
}

/// By setting: each column's name, its distinct values, and an index into those for each row.
using Tables =
    std::map<std::string, std::vector<std::tuple<std::string, Words, py::array_t<std::int32_t, py::array::c_style>>>>;

std::map<std::string, SampleSource> to_sources(const Tables& tables) {
  std::map<std::string, SampleSource> sources;
  for (const auto& [setting, table] : tables) {
    auto columns = std::make_shared<std::vector<HeldColumn>>();
    for (const auto& [name, values, rows] : table)
      columns->push_back({name, values, {rows.data(), rows.data() + rows.size()}});
    sources[setting] = {"`" + setting + "`", columns};
  }
  return sources;
}

/// Returns the figures, their caveats, and any network, kernel and likelihoods.
py::tuple run_task(const std::string& task, const SettingWords& settings, const HeldKernel* target,
                   const Tables& samples, const HeldNetwork* network, const std::vector<NamedFunction>& functions,
                   const py::function& warn, const py::function& progress) {
  Call call;
  const Registry registry = registry_with(functions, call);
  NetworkOptions options{.settings = to_settings(settings),
                         .on_warning = call.warnings_to(warn),
                         .stop_requested = call.stop_requested(),
                         .target = target != nullptr ? &target->kernel : nullptr,
                         .samples = to_sources(samples)};
  options.on_fit_progress = [&, shown = -1.0](const FitProgress& fit) mutable {
    if (fit.seconds < shown + 0.1) return;
    shown = fit.seconds;
    call.tell([&] {
      call_python(progress, py::make_tuple(fit.trials_done, fit.trials, fmt::format("best KL {:.5g}", fit.kl)));
    });
  };
  options.on_progress = [&, since_shown = Stopwatch()](double share) mutable {
    if (since_shown.seconds() < 0.1) return;
    since_shown = Stopwatch();
    call.tell(
        [&] { call_python(progress, py::make_tuple(static_cast<int>(100 * share), 100, "summing over states")); });
  };
  options.on_search_progress = [&, since_shown = Stopwatch()](int done, int steps, const std::string& stage) mutable {
    if (since_shown.seconds() < 0.1) return;
    since_shown = Stopwatch();
    call.tell([&] { call_python(progress, py::make_tuple(done, steps, stage)); });
  };
  if (network != nullptr) options.start = network->network;
  NetworkSummary summary = call.run([&] {
    if (task == "target") return make_target(options);
    if (task == "build") return build_network(options, registry);
    if (task == "eval" && network != nullptr) return evaluate_network(network->network, options);
    if (task == "score" && network != nullptr) return score_network(network->network, options);
    if (task == "hardest") return find_hardest_target(options);
    return fit_network(options);
  });
  py::list notes;
  const py::dict figures = figures_of(summary, notes);
  return py::make_tuple(figures, notes,
                        summary.network ? py::cast(HeldNetwork{std::move(summary.network)}) : py::none(),
                        summary.kernel ? py::object(to_array(*summary.kernel)) : py::none(),
                        to_array<double>(summary.log_likelihoods, {summary.log_likelihoods.size()}));
}

struct StudyRequest {
  SettingWords settings;
  std::optional<std::string> file;
  std::string worker;
  std::vector<NamedFunction> functions;
  std::map<std::string, Words> own_workers;
  Words command_line;

  StudyOptions options(Call& call, const py::function& warn) const {
    return {.settings = to_settings(settings),
            .file = file,
            .worker = worker,
            .command_line = command_line,
            .on_warning = call.warnings_to(warn),
            .stop_requested = call.stop_requested(),
            .own_workers = own_workers};
  }
};

py::tuple study(const StudyRequest& request, const py::function& warn, const py::function& progress) {
  Call call;
  const Registry registry = registry_with(request.functions, call);
  StudyOptions options = request.options(call, warn);
  options.on_progress = [&](const StudyProgress& at) {
    call.tell([&] { call_python(progress, py::make_tuple(at.rows_done, at.rows, to_text(case_name(at.row)))); });
  };
  const StudyResult result = call.run([&] { return run_study(options, registry); });
  return py::make_tuple(to_columns(result.results.results), to_columns(result.results.runs));
}

py::str plan(const StudyRequest& request, const py::function& warn) {
  Call call;
  const Registry registry = registry_with(request.functions, call);
  const StudyOptions options = request.options(call, warn);
  return to_text(call.run([&] { return render(plan_sheet(plan_study(options, registry)), Format::kJson); }));
}

void serve(const std::vector<NamedFunction>& functions) {
  Call call;
  const Registry registry = registry_with(functions, call);
  call.run([&] { serve_case(registry); });
}

}  // namespace

void bind_tasks(py::module_& module) {
  py::class_<HeldKernel>(module, "Kernel")
      .def(py::init(
          [](const Reals& values, std::size_t item_bytes) { return HeldKernel{to_kernel(values, item_bytes)}; }))
      .def("hash", [](const HeldKernel& held) { return kernel_hash(held.kernel); })
      .def(
          "save", [](const HeldKernel& held, const std::string& path) { write_kernel_file(path, held.kernel); },
          py::call_guard<Call::WithoutGil>());
  module.def("run_task", run_task);
  module.def("save", [](const HeldNetwork& held, const std::string& path) {
    Call call;
    call.run([&] { save_network(path, *held.network, call.stop_requested()); });
  });
  py::class_<StudyRequest>(module, "Study")
      .def(py::init<SettingWords, std::optional<std::string>, std::string, std::vector<NamedFunction>,
                    std::map<std::string, Words>, Words>())
      .def("run", study)
      .def("plan", plan);
  module.def("serve", serve);
}

}  // namespace beliefbench::python
