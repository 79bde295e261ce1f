#include "study/study.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "results/record.hpp"
#include "system/input_file.hpp"

namespace beliefbench {
namespace {

/// Every shard must reach the same figure, so it rests on nothing that differs between machines, such as threads.
double cost_to_deal(const StudyCase& study_case) {
  constexpr double kRowSeconds = 1e-3;
  const ResultRow& row = study_case.row;
  const bool is_hopeless = study_case.expected_bytes > static_cast<double>(row.max_memory) ||
                           study_case.expected_seconds > 16 * row.max_seconds;
  const double seconds = is_hopeless ? 0 : std::min(study_case.expected_seconds, row.max_seconds);
  // Whole milliseconds hide the last bits, in which the mathematics of two machines may differ.
  return std::ceil(seconds / kRowSeconds + 1) * static_cast<double>(study_case.repetitions);
}

void keep_own_shard(Study& study) {
  // In an order that does not depend on how the grid was written.
  std::map<std::string, const StudyCase*> by_id;
  for (const StudyCase& study_case : study.cases) by_id[study_case.portable_id] = &study_case;
  std::string ids;
  std::vector<double> costs;
  for (const auto& [id, study_case] : by_id) {
    ids += id;
    costs.push_back(cost_to_deal(*study_case));
  }
  study.study_id = text_id(ids);
  if (!study.shard) return;

  const std::vector<int> dealt = deal_by_cost(costs, study.shard->count);
  std::map<std::string, int> shard_of;
  std::string split;
  for (const auto& entry : by_id) {
    const int shard = dealt[shard_of.size()];
    shard_of[entry.first] = shard;
    split += std::to_string(shard) + ' ';
  }
  study.split_id = text_id(split);
  std::erase_if(study.cases,
                [&](const StudyCase& each) { return shard_of.at(each.portable_id) != study.shard->index; });
}

void choose_shard_and_file(const Grid& grid, const StudyOptions& options, const Settings& settings, Study& study) {
  study.out = grid.one("out").value_or("");
  const std::optional<std::string> shard = grid.one("shard");
  if (!shard) return;
  const std::string& origin = settings.at("shard").origin;
  study.shard = *shard == "auto" ? launcher_shard([](const char* name) { return std::getenv(name); })
                                 : parse_shard(*shard, origin.empty() ? field_name("shard") : origin);
  if (*shard == "auto" && std::getenv("SLURM_ARRAY_TASK_ID") != nullptr)
    check_not_part_of_split(study.out, study.shard->count);
  // Whoever types both the shard and the file means that file. Otherwise all shards are given the same name.
  if (*shard == "auto" || !options.settings.contains("out")) study.out = shard_path(study.out, *study.shard);
}

}  // namespace

Study prepare_study(const StudyOptions& options, const Registry& registry) {
  constexpr std::size_t kMaxStudyBytes = 1U << 20U;
  if (options.worker.empty())
    throw InputError(field_name("worker") + ": name the program that measures cases, such as beliefbench");
  std::vector<Settings> all_settings(1);
  if (options.file) all_settings = parse_study(read_text_file(*options.file, kMaxStudyBytes), *options.file);
  std::vector<Grid> grids;
  for (Settings& settings : all_settings) {
    for (const auto& [name, value] : options.settings) settings[name] = value;
    grids.emplace_back(Task::kRun, settings, registry);
  }
  Study study;
  choose_shard_and_file(grids.front(), options, all_settings.front(), study);
  study.cases = list_cases(
      grids, registry, options.on_warning ? options.on_warning : [](const std::string&) {});
  keep_own_shard(study);
  return study;
}

}  // namespace beliefbench
