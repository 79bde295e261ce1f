#include "study/provenance.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <ctime>
#include <fstream>
#include <map>
#include <random>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/text/parse.hpp"
#include "results/record.hpp"
#include "study/build_stamp.hpp"

namespace beliefbench {
namespace {

std::string utc_now() {
  using std::chrono::microseconds;
  const auto now = std::chrono::duration_cast<microseconds>(std::chrono::system_clock::now().time_since_epoch());
  const std::time_t seconds = now.count() / 1'000'000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts);
  return fmt::format("{}.{:06}Z", text.data(), now.count() % 1'000'000);
}

std::string cpu_model(const std::string& architecture) {
  std::map<std::string, std::string> facts;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos) facts.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  if (facts.contains("model name")) return facts["model name"];
  if (facts.contains("CPU part")) return architecture + ' ' + facts["CPU implementer"] + ':' + facts["CPU part"];
  return architecture;
}

}  // namespace

RunRow describe_run(const std::vector<std::string>& command_line, const std::filesystem::path& program) {
  utsname system{};
  uname(&system);
  RunRow run;
  run.time = utc_now();
  for (const std::string& word : command_line) {
    run.command_line += (run.command_line.empty() ? "" : " ") + shell_word(word);
  }
  run.version = kBuildStamp.version;
  run.commit = kBuildStamp.commit;
  run.compiler = kBuildStamp.compiler;
  run.flags = trim(kBuildStamp.flags);
  run.build_type = kBuildStamp.build_type;
  run.cpu = cpu_model(system.machine);
  run.simd_target = simd_target();
  run.host = system.nodename;
  run.cores = sysconf(_SC_NPROCESSORS_ONLN);
  run.run_id = text_id(fmt::format("{} {} {} {}", run.time, run.host, getpid(), std::random_device()()));
  // A commit does not identify a build: the sources may be edited, or the program may be a library user's own.
  run.build_id = file_id(program);
  run.machine_id = text_id(run.cpu + '\n' + run.simd_target);
  return run;
}

}  // namespace beliefbench
