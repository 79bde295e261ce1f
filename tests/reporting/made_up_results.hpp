#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "beliefbench/reporting/results_table.hpp"

namespace beliefbench::testing {

/// Rows with figures chosen so that the right table can be worked out by hand.
struct MadeUpResults {
  std::vector<ResultRow> rows;
  std::vector<RunRow> runs;

  MadeUpResults() { add_run("build-1", "machine-1"); }

  /// Rows added from now on belong to it.
  void add_run(const std::string& build, const std::string& machine) {
    RunRow& run = runs.emplace_back();
    run.build_id = build;
    run.machine_id = machine;
    run.cpu = "CPU of " + machine;
    run.cores = 4;
  }

  /// The reference lasts until the next row is added.
  ResultRow& add(const std::string& construction, int n, std::int64_t parameters, double eval_seconds = 1) {
    ResultRow& row = rows.emplace_back();
    row.construction = construction;
    row.target = "dirichlet";
    row.n = n;
    row.k = 0;
    row.seed = 1;
    row.tolerance = 1e-6;
    row.threads = 1;
    row.repetition = 0;
    row.run = static_cast<std::int64_t>(runs.size()) - 1;
    row.status = Status::kOk;
    row.parameters = parameters;
    row.layers = 3;
    row.error_tv = 2e-7;
    row.error_bound = 1e-13;
    row.method = "lazy";
    row.build_seconds = 0;
    row.eval_seconds = eval_seconds;
    row.network_kind = construction.starts_with("montufar") ? NetworkKind::kFeedForward : NetworkKind::kJoint;
    row.size_origin = SizeOrigin::kPaper;
    row.asked_sharpness = "auto";
    row.error_kl = 1e-7;
    row.searches = construction.find(':') != std::string::npos && !construction.starts_with("file:") ? 1 : 0;
    row.counting_bound = construction == "montufar-fixed" ? CountingBound::kHiddenUnitsFixed : CountingBound::kLayers;
    return row;
  }

  Results results() const {
    std::vector<ResultRow> identified = rows;
    for (ResultRow& row : identified) {
      row.case_id =
          fmt::format("{} {} {} {} {} {} {} {} {} {}", row.construction, row.target_hash, row.n, row.k, row.seed,
                      row.tolerance, row.threads, row.budget, row.asked_sharpness, row.pseudocount) +
          row.precision + row.construction_hash;
    }
    return {to_table(identified), to_table(runs)};
  }

  std::string table(const TableOptions& options = {}) const { return results_table(results(), options); }

  nlohmann::json json_rows(TableOptions options = {}) const {
    options.format = Format::kJson;
    return nlohmann::json::parse(table(options))["rows"];
  }
};

}  // namespace beliefbench::testing
