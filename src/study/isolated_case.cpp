#include "study/isolated_case.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/study/study.hpp"
#include "beliefbench/text/parse.hpp"
#include "model/limits.hpp"
#include "results/record.hpp"
#include "study/case_options.hpp"
#include "study/measure.hpp"
#include "system/descriptor.hpp"
#include "system/process.hpp"
#include "system/spinning.hpp"
#include "text/flags.hpp"

namespace beliefbench {
namespace {

// A request is the length of a Record, that Record, and then the samples and the kernel that it names.

template <class Inputs, class Visitor>
void for_each_samples(Inputs& inputs, Visitor visit) {
  visit("rows_of_target", inputs.samples);
  visit("rows_of_test", inputs.test);
  visit("rows_of_validation", inputs.validation);
}

std::string_view raw_bytes(const void* data, std::size_t size) {
  return {static_cast<const char*>(data), size};
}

void receive_from_parent(void* data, std::size_t size) {
  if (std::fread(data, 1, size, stdin) != size) throw std::runtime_error("the request was cut short");
}

std::string last_words(const std::string& output) {
  constexpr std::size_t kLength = 300;
  std::string words(trim(output));
  if (words.size() > kLength) words = "..." + words.substr(words.size() - kLength);
  for (char& letter : words) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  return words.empty() ? "" : ": " + words;
}

ResultRow row_from_outcome(ResultRow row, const ProcessOutcome& outcome) {
  for (const std::string& line : split(outcome.reply, '\n')) {
    if (const std::optional<Record> record = Record::parse(line)) row = row_of<ResultRow>(*record);
  }
  // A limit that strikes after the reply, while the child frees its memory, takes nothing away.
  if (row.status != Status::kPending && (outcome.succeeded() || outcome.was_killed_here())) return row;

  row.status = Status::kFailed;
  if (outcome.end == ProcessOutcome::kOverTime) {
    row.status = Status::kTimeout;
    row.message = with_flags(stopped_at_time_limit(row.max_seconds));
  } else if (outcome.end == ProcessOutcome::kOverMemory) {
    row.status = Status::kTooLarge;
    row.message = with_flags(stopped_at_memory_limit(row.max_memory));
  } else if (outcome.end == ProcessOutcome::kSignalled && outcome.code == SIGKILL) {
    row.message = "killed from outside, as happens when the machine runs out of memory";
  } else if (outcome.end == ProcessOutcome::kSignalled) {
    row.message =
        fmt::format("crashed with signal {} ({}){}", outcome.code, strsignal(outcome.code), last_words(outcome.output));
  } else {
    row.message = fmt::format("ended with exit code {}{}", outcome.code, last_words(outcome.output));
  }
  return row;
}

}  // namespace

ResultRow measure_in_child(const StudyCase& study_case, const StudyOptions& options,
                           const std::atomic<bool>& is_stopped) {
  Record record = record_of(study_case.row);
  std::vector<std::string_view> request;
  const CaseInputs& inputs = study_case.data->inputs();
  for_each_samples(inputs, [&](const char* name, const std::optional<Samples>& samples) {
    if (!samples) return;
    record.set(name, std::int64_t{std::ssize(samples->counts)});
    request.emplace_back(samples->packed);
    request.push_back(raw_bytes(samples->counts.data(), std::span(samples->counts).size_bytes()));
  });
  if (inputs.target) {
    record.set("with_target", "yes");
    request.push_back(raw_bytes(inputs.target->values().data(), inputs.target->values().size_bytes()));
  }
  if (study_case.goes_by_samples) record.set("by_samples", "yes");
  const std::string line = record.line();
  const std::size_t length = line.size();
  request.insert(request.begin(), {raw_bytes(&length, sizeof length), line});

  const auto own = options.own_workers.find(study_case.row.construction);
  const bool is_own = own != options.own_workers.end();
  std::vector<std::string> command = is_own ? own->second : std::vector{options.worker.string()};
  command.emplace_back(kWorkerArgument);
  const ProcessOptions child{.command = command,
                             .shown_name = is_own ? "" : "beliefbench",
                             .default_variables = {kBriefSpinning},
                             .request = request,
                             .max_seconds = study_case.row.max_seconds,
                             .max_bytes = study_case.row.max_memory,
                             .stop_requested = [&] { return is_stopped.load(); }};
  // The wall times include any pause. A scheduler that shares cores may suspend every attempt.
  constexpr int kAttempts = 3;
  ProcessOutcome outcome = run_process(child);
  for (int attempt = 1; outcome.was_suspended && attempt < kAttempts; ++attempt) outcome = run_process(child);
  ResultRow row = row_from_outcome(study_case.row, outcome);
  if (outcome.was_suspended) add_remark(row, "the process was suspended, so its wall times are too long");
  return row;
}

void serve_case(const Registry& registry) {
  if (!std::filesystem::is_socket("/proc/self/fd/0"))
    throw InputError("this command is internal; use 'beliefbench run'");
  // When the machine runs out of memory, the kernel should end this case rather than the study.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  std::size_t length = 0;
  receive_from_parent(&length, sizeof length);
  std::string line(length, '\0');
  receive_from_parent(line.data(), length);
  const Record record = Record::parse(trim(line)).value();
  auto row = row_of<ResultRow>(record);

  CaseInputs inputs;
  for_each_samples(inputs, [&](const char* name, std::optional<Samples>& place) {
    std::size_t rows = 0;
    record.get(name, rows);
    if (rows == 0) return;
    Samples& samples = place.emplace();
    samples.k = static_cast<int>(row.k);
    samples.columns.resize(row.k + row.n);
    samples.packed.resize(rows * samples.row_bytes());
    samples.counts.resize(rows);
    receive_from_parent(samples.packed.data(), samples.packed.size());
    receive_from_parent(samples.counts.data(), std::span(samples.counts).size_bytes());
  });
  if (record.has("with_target")) {
    Kernel& target = inputs.target.emplace(static_cast<int>(row.k), static_cast<int>(row.n));
    receive_from_parent(target.values().data(), target.values().size_bytes());
  }
  const auto reply = [&] {
    if (!write_all(STDIN_FILENO, record_of(row).line())) throw std::runtime_error("cannot reply");
  };
  const std::shared_ptr<const Construction> construction = registry.get(row.construction);
  try {
    set_thread_count(static_cast<int>(row.threads));
    if (construction->content_hash() != row.construction_hash)
      throw InputError(construction->name() + " has changed since the study began; run it again");
    measure(row, row, std::move(inputs), builder_of(construction, record.has("by_samples")), Goal::kTime,
            {.on_built = reply});
  } catch (const std::exception&) {
    record_current_error(row);
  }
  reply();
}

}  // namespace beliefbench
