#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "beliefbench/model/errors.hpp"
#include "results/newest.hpp"
#include "results/record.hpp"
#include "results/results_writer.hpp"
#include "study/provenance.hpp"
#include "study/scheduler.hpp"
#include "study/study.hpp"
#include "system/cores.hpp"

namespace beliefbench {
namespace {

/// Whether a row that this build made earlier still stands under the limits of `wanted`.
bool still_stands(const ResultRow& earlier, const ResultRow& wanted) {
  const bool has_more_time = wanted.max_seconds > earlier.max_seconds;
  if (earlier.status == Status::kFailed || may_have_changed(earlier)) return false;
  // The default and the number that it aims at are one case, and only the number rules out a coarser row.
  if (wanted.resolution_is_auto == 0 && earlier.used_resolution > wanted.resolution) return false;
  if (wanted.resolution_is_auto == 1 && earlier.resolution_is_auto == 0 && !was_measured(earlier)) return false;
  if (earlier.status == Status::kTimeout) return !has_more_time;
  if (earlier.status == Status::kTooLarge) return !has_more_time && wanted.max_memory <= earlier.max_memory;
  return !(has_more_time && earlier.cut_short_by == SearchLimit::kTime);
}

struct Agenda {
  std::vector<Job> planned;
  std::vector<Job> jobs;  ///< Those still to do.
};

Agenda agenda_of(const Study& study, const ResultsLog& log, const std::string& build_id) {
  Agenda agenda;
  const ConstructionVersions versions(log.rows());
  // A grid that leaves threads at their default may meet one that names the same number.
  std::map<std::string, std::int64_t> listed;
  for (const StudyCase& study_case : study.cases) {
    for (std::int64_t& repetition = listed[study_case.row.case_id]; repetition < study_case.repetitions; ++repetition) {
      agenda.planned.push_back({&study_case, repetition});
      const ResultRow* earlier = log.find(build_id, study_case.row.case_id, repetition);
      // Tables show a construction's last version, so one that was changed and changed back is measured again.
      if (earlier == nullptr || !versions.is_last(*earlier) || versions.is_replaced(*earlier) ||
          !still_stands(*earlier, study_case.row))
        agenda.jobs.push_back({&study_case, repetition});
    }
  }
  return agenda;
}

std::string announcement(const Study& study, const Agenda& agenda, const ResultsLog& log, const std::string& build_id) {
  std::string text =
      fmt::format("{}: {} of {} rows to do", study.out.string(), agenda.jobs.size(), agenda.planned.size());
  if (study.shard) text += fmt::format(" in shard {}/{}", study.shard->index, study.shard->count);
  const auto is_foreign = [&](const RunRow& run) { return run.build_id != build_id; };
  if (!agenda.jobs.empty() && std::ranges::any_of(log.runs(), is_foreign)) {
    text += "; its rows from other builds are kept, but do not count as done";
  }
  return text;
}

}  // namespace

StudyPlan plan_study(const StudyOptions& options, const Registry& registry) {
  const Study study = prepare_study(options, registry);
  StudyPlan plan{study.out, {}};
  for (const StudyCase& each : study.cases)
    plan.cases.push_back({each.row, 0, each.expected_seconds, each.expected_bytes});
  const Agenda agenda = agenda_of(study, read_results_log(study.out, options.on_warning), file_id(options.worker));
  for (const Job& job : agenda.jobs) ++plan.cases[job.study_case - study.cases.data()].rows_to_do;
  return plan;
}

StudyResult run_study(const StudyOptions& options, const Registry& registry) {
  const Study study = prepare_study(options, registry);
  if (options.stop_requested && options.stop_requested()) throw Cancelled();
  const CoreScope for_children(CoreScope::kAll);
  RunRow run = describe_run(options.command_line, options.worker);
  ResultsWriter writer(study.out, options.on_warning);
  const Agenda agenda = agenda_of(study, writer.log(), run.build_id);
  // A bad file should stop the study before its first case.
  for (const Job& job : agenda.jobs) {
    if (!job.study_case->is_settled()) job.study_case->data->inputs();
  }
  run.study_id = study.study_id;
  run.split_id = study.split_id;
  if (study.shard) {
    run.shard = study.shard->index;
    run.shards = study.shard->count;
  }
  run.planned_rows = std::ssize(agenda.planned);
  run.missing_rows = std::ssize(agenda.jobs);

  if (options.on_start) options.on_start(announcement(study, agenda, writer.log(), run.build_id));
  writer.begin(run);
  try {
    measure_all(agenda.jobs, options, writer);
    writer.finish();
  } catch (const InputError& error) {
    throw InputError(std::string(error.marked()) +
                     "; the rows so far are kept, and the same command goes on from there");
  }
  std::vector<ResultRow> rows;
  for (const Job& job : agenda.planned) {
    if (const auto* row = writer.log().find(run.build_id, job.study_case->row.case_id, job.repetition))
      rows.push_back(*row);
  }
  StudyResult result{study.out, {to_table(rows), to_table(writer.log().runs())}};
  result.failed_rows = std::ranges::count(rows, Status::kFailed, &ResultRow::status);
  result.missing_rows = writer.log().runs().back().missing_rows;
  return result;
}

}  // namespace beliefbench
