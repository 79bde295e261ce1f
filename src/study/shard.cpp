#include "study/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench {
namespace {

constexpr int kMaxShards = 1'000'000;

std::string auto_shard() {
  return field_name("shard") + " auto";
}

int launcher_number(const Environment& environment, const char* name, int least, int most) {
  const char* value = environment(name);
  if (value == nullptr) throw InputError(fmt::format("{}: {} is not set; give I/N instead", auto_shard(), name));
  return static_cast<int>(parse_integer(value, fmt::format("{}: {}", auto_shard(), name), least, most));
}

std::optional<Shard> array_task(const Environment& environment) {
  if (environment("SLURM_ARRAY_TASK_ID") == nullptr) return std::nullopt;
  constexpr int kMaxTaskId = 1'000'000'000;
  const auto number_or = [&](const char* name, int least, int fallback) {
    return environment(name) == nullptr ? fallback : launcher_number(environment, name, least, kMaxTaskId);
  };
  const std::int64_t task = launcher_number(environment, "SLURM_ARRAY_TASK_ID", 0, kMaxTaskId);
  const int count = launcher_number(environment, "SLURM_ARRAY_TASK_COUNT", 1, kMaxShards);
  const std::int64_t first = number_or("SLURM_ARRAY_TASK_MIN", 0, 0);
  const std::int64_t stated_step = number_or("SLURM_ARRAY_TASK_STEP", 1, 1);
  const std::int64_t last = environment("SLURM_ARRAY_TASK_MAX") != nullptr ? number_or("SLURM_ARRAY_TASK_MAX", 0, 0)
                                                                           : first + (count - 1) * stated_step;
  // For a list such as 0,2,4,6 Slurm states a step of 1.
  const std::int64_t step = count > 1 ? std::max<std::int64_t>((last - first) / (count - 1), 1) : 1;
  if (task < first || task > last || (task - first) % step != 0 || first + (count - 1) * step != last) {
    throw InputError(
        fmt::format("{}: task {} has no clear place among the array's {} tasks; use an evenly spaced array such as "
                    "--array=0-7, or give I/N",
                    auto_shard(), task, count));
  }
  if (count == 1 && task > 0) {
    throw InputError(
        fmt::format("{}: task {} is alone in its array, and would run the whole study. To finish a study, submit the "
                    "whole array again: a shard that is done ends at once",
                    auto_shard(), task));
  }
  return Shard{static_cast<int>((task - first) / step), count};
}

/// A batch script that was submitted from a shell under srun inherits that step's variables, but for a few that Slurm
/// sets anew. Those then disagree with the rest.
bool step_is_inherited(const Environment& environment) {
  const auto text = [&](const char* name) {
    return std::string(environment(name) != nullptr ? environment(name) : "");
  };
  if (text("SLURM_PROCID") != "0") return false;
  if (!text("SLURM_NTASKS").empty() && text("SLURM_NTASKS") != text("SLURM_STEP_NUM_TASKS")) return true;
  const std::string per_node = text("SLURM_STEP_TASKS_PER_NODE");
  return !per_node.empty() && !text("SLURM_GTIDS").empty() &&
         per_node.substr(0, per_node.find_first_of(",(")) != std::to_string(split(text("SLURM_GTIDS"), ',').size());
}

std::optional<Shard> launcher_rank(const Environment& environment) {
  const auto read = [&](const char* rank, const char* size) {
    const int count = launcher_number(environment, size, 1, kMaxShards);
    return Shard{launcher_number(environment, rank, 0, count - 1), count};
  };
  const auto is_set = [&](const char* name) { return environment(name) != nullptr; };
  // Inside a Slurm job mpirun's ranks inherit Slurm's variables too, so its own come first.
  if (is_set("OMPI_COMM_WORLD_RANK")) return read("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (is_set("PMI_RANK")) return read("PMI_RANK", "PMI_SIZE");
  if (!is_set("SLURM_PROCID")) return std::nullopt;
  if (is_set("SLURM_STEP_NUM_TASKS")) {
    if (step_is_inherited(environment)) return std::nullopt;
    return read("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  }
  // A batch script is told that it is task 0 of SLURM_NTASKS, although only srun would start the others.
  const bool is_batch_script =
      is_set("SLURM_JOB_ID") && !is_set("SLURM_STEP_ID") && std::string_view(environment("SLURM_PROCID")) == "0";
  if (is_batch_script || !is_set("SLURM_NTASKS")) return std::nullopt;
  return read("SLURM_PROCID", "SLURM_NTASKS");
}

}  // namespace

Shard parse_shard(const std::string& text, const std::string& what) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw InputError(fmt::format("{}: '{}' is neither I/N, such as 0/4, nor auto", what, text));
  const auto count = static_cast<int>(parse_integer(parts[1], fmt::format("{}: N in '{}'", what, text), 1, kMaxShards));
  const std::string index_name = fmt::format("{}: I in '{}' counts from 0", what, text);
  return {static_cast<int>(parse_integer(parts[0], index_name, 0, count - 1)), count};
}

Shard launcher_shard(const Environment& environment) {
  const std::optional<Shard> task = array_task(environment);
  const std::optional<Shard> rank = launcher_rank(environment);
  if (!task && !rank) {
    throw InputError(auto_shard() +
                     ": no rank in the environment (SLURM_ARRAY_TASK_ID, SLURM_PROCID under srun, "
                     "OMPI_COMM_WORLD_RANK or PMI_RANK); start it in a Slurm array or by srun or mpirun, or give I/N");
  }
  const Shard outer = task.value_or(Shard());
  const Shard inner = rank.value_or(Shard());
  if (outer.count > kMaxShards / inner.count) {
    throw InputError(fmt::format("{}: there are more than the limit of {} shards", auto_shard(), kMaxShards));
  }
  return {outer.index * inner.count + inner.index, outer.count * inner.count};
}

std::vector<int> deal_by_cost(std::span<const double> costs, int shards) {
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t job) { return costs[job]; });
  std::set<std::pair<double, int>> loads;
  for (int shard = 0; shard < shards; ++shard) loads.emplace(0.0, shard);
  std::vector<int> dealt(costs.size());
  for (const std::size_t job : order) {
    const auto [load, shard] = loads.extract(loads.begin()).value();
    dealt[job] = shard;
    loads.emplace(load + costs[job], shard);
  }
  return dealt;
}

std::filesystem::path shard_path(const std::filesystem::path& path, Shard shard) {
  return path.parent_path() /
         fmt::format("{}.shard-{}-of-{}{}", path.stem().string(), shard.index, shard.count, path.extension().string());
}

void check_not_part_of_split(const std::filesystem::path& path, int count) {
  const std::string prefix = path.stem().string() + ".shard-";
  std::set<int> counts;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    Shard shard;
    if (!name.starts_with(prefix) ||
        std::sscanf(name.c_str() + prefix.size(), "%7d-of-%7d", &shard.index, &shard.count) != 2)
      continue;
    if (shard_path(path, shard).filename() == name) counts.insert(shard.count);
  }
  if (counts.empty() || counts.contains(count) || *counts.rbegin() < count) return;
  throw InputError(fmt::format(
      "{0}: '{1}' has shards of {2} already, and an array of {3} would run the whole study again. To finish it, submit "
      "the whole array again: a shard that is done ends at once. To split it anew, move those shards away",
      auto_shard(), path.string(), *counts.rbegin(), count));
}

}  // namespace beliefbench
