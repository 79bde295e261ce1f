#include "tracking/counting/profile.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

namespace beliefbench::tracking::counting {
namespace {

// Callgrind names the flag that cut each part off. Start may call Resume, and Finish may call Pause.
constexpr const char* kAfterStart = "--dump-after=benchmark::State::StartKeepRunning()";
constexpr const char* kAfterResume = "--dump-after=benchmark::State::ResumeTiming()";
constexpr const char* kBeforePause = "--dump-before=benchmark::State::PauseTiming()";
constexpr const char* kBeforeFinish = "--dump-before=benchmark::State::FinishKeepRunning()";

struct Call {
  std::string caller;
  std::string callee;
  double count = 0;
  double instructions = 0;  ///< With those of all that the callee calls.
};

/// The profile between two cuts.
struct Stretch {
  std::string trigger;
  std::string thread;
  Parts own;
  std::vector<Call> calls;
};

/// False at the end of the file. Valgrind's manual has the format, under "Callgrind Format Specification".
bool read_stretch(std::istream& file, Stretch& stretch) {
  stretch = {};
  Call call;
  std::string calls;
  for (std::string line; std::getline(file, line);) {
    const auto take = [&](std::string_view key, std::string& value) {
      if (line.starts_with(key)) value = line.substr(key.size());
      return line.starts_with(key);
    };
    if (line.starts_with("totals:")) return true;
    if (take("fn=", call.caller) || take("cfn=", call.callee) || take("calls=", calls) ||
        take("desc: Trigger: ", stretch.trigger) || take("thread: ", stretch.thread) ||
        line.find_first_of("0123456789") != 0)
      continue;
    // A line of costs starts with a position. After "calls=", the cost is that of the calls.
    const double cost = std::strtod(&line[std::min(line.find(' '), line.size())], nullptr);
    if (calls.empty()) {
      stretch.own[call.caller] += cost;
    } else {
      stretch.calls.push_back({call.caller, call.callee, std::strtod(std::exchange(calls, "").c_str(), nullptr), cost});
    }
  }
  return false;
}

bool is_allocator(const std::string& function) {
  static const RE2 kEntry(R"((__libc_|je_|mi_|tc_)?((m|c|re|p?v|aligned_)alloc|reallocarray|(posix_)?memalign|c?free))"
                          R"((@.*)?|operator (new|delete)(\[\])?\(.*)");
  static const RE2 kPlacement(R"(.*, void\*\))");
  return RE2::FullMatch(function, kEntry) && !RE2::FullMatch(function, kPlacement);
}

/// Not getrandom, which some allocators call for a key of their own.
bool calls_for_seed(const Call& call) {
  static const RE2 kSource(R"(std::(__1::)?random_device::.*|(getentropy|srand48|srand|srandom)(@.*)?)");
  return RE2::FullMatch(call.callee, kSource);
}

/// The work of getenv, which mktime and others call, depends on the environment.
bool is_left_out(const std::string& function) {
  return is_allocator(function) || function == "getenv";
}

/// Those functions, and the ones that only they call, which may have no names.
std::set<std::string> functions_left_out(const std::vector<Call>& calls) {
  std::map<std::string, std::set<std::string>> callers;
  for (const Call& call : calls) {
    if (call.caller != call.callee) callers[call.callee].insert(call.caller);
  }
  std::set<std::string> found;
  for (const auto& [function, its_callers] : callers) {
    if (is_left_out(function)) found.insert(function);
  }
  for (std::size_t known = 0; std::exchange(known, found.size()) < found.size();) {
    for (const auto& [function, its_callers] : callers) {
      if (std::ranges::includes(found, its_callers)) found.insert(function);
    }
  }
  return found;
}

/// A name that stays the same from build to build, and fits in a table.
std::string short_name(std::string function) {
  constexpr std::size_t kLongest = 60;
  static const RE2 kIncidental(R"(\(anonymous namespace\)::| \[clone [^\]]*\]|\.(isra|constprop|part|cold)[.\d]*|@.*)");
  RE2::GlobalReplace(&function, kIncidental, "");
  if (function.size() <= kLongest) return function;
  std::string outline;
  int depth = 0;
  for (const char letter : function) {
    if ((letter == '>' || letter == ')') && depth > 0) --depth;
    if (depth == 0) outline += letter;
    if (letter == '(' || (letter == '<' && !outline.ends_with("operator<") && !outline.ends_with("operator<<")))
      ++depth;
  }
  return outline;
}

/// Stripped code has only addresses, so it goes by the nearest function with a name among its main callers.
std::string shown_name(const std::string& function, const std::vector<Call>& calls) {
  std::set<std::string> passed;
  std::string name = function;
  while (name.starts_with("0x")) {
    passed.insert(name);
    const auto weight = [&](const Call& call) {
      return call.callee == name && !passed.contains(call.caller) ? call.instructions : -1;
    };
    const auto main_call = std::ranges::max_element(calls, {}, weight);
    if (main_call == calls.end() || weight(*main_call) < 0) return "unnamed code";
    name = main_call->caller;
  }
  return (passed.empty() ? "" : "unnamed code under ") + short_name(name);
}

bool shows_other_threads(const std::vector<Call>& calls) {
  // Each thread that was there before has a function that nothing calls.
  std::set<std::string> roots;
  for (const Call& call : calls) roots.insert(call.caller);
  for (const Call& call : calls) roots.erase(call.callee);
  return roots.size() > 1 ||
         std::ranges::any_of(calls, [](const Call& call) { return call.callee.starts_with("pthread_create"); });
}

Work work_in(const Stretch& stretch) {
  const std::set<std::string> left_out = functions_left_out(stretch.calls);
  Work work{.is_shared = shows_other_threads(stretch.calls)};
  for (const auto& [function, instructions] : stretch.own) {
    work.instructions += instructions;
    if (!left_out.contains(function)) work.functions[shown_name(function, stretch.calls)] += instructions;
  }
  for (const Call& call : stretch.calls) {
    if (left_out.contains(call.caller) || !left_out.contains(call.callee)) continue;
    work.instructions -= call.instructions;
    if (!is_allocator(call.callee)) continue;
    work.allocator_instructions += call.instructions;
    work.allocator_callers[shown_name(call.caller, stretch.calls)] += call.count;
  }
  return work;
}

}  // namespace

void Work::add(const Work& more) {
  is_shared |= more.is_shared;
  instructions += more.instructions;
  allocator_instructions += more.allocator_instructions;
  for (const auto& [function, count] : more.functions) functions[function] += count;
  for (const auto& [function, count] : more.allocator_callers) allocator_callers[function] += count;
}

void Work::divide(double divisor) {
  instructions /= divisor;
  allocator_instructions /= divisor;
  for (auto& [function, count] : functions) count /= divisor;
  for (auto& [function, count] : allocator_callers) count /= divisor;
}

std::vector<std::string> profile_flags() {
  return {"--combine-dumps=yes", "--compress-strings=no",
          "--compress-pos=no",   "--separate-recs=1",
          kAfterStart,           kAfterResume,
          kBeforePause,          kBeforeFinish};
}

Profile read_profile(std::istream& file) {
  Profile profile;
  struct Thread {
    std::optional<Work> loop;  ///< The one that it is in.
    bool is_timed = false;
    bool had_loop = false;
  };
  std::map<std::string, Thread> threads;
  for (Stretch stretch; read_stretch(file, stretch);) {
    profile.draws_seed = profile.draws_seed || std::ranges::any_of(stretch.calls, calls_for_seed);
    Thread& thread = threads[stretch.thread];
    const bool was_timed = std::exchange(thread.is_timed, stretch.trigger == kAfterResume);
    if (stretch.trigger == kAfterStart) {
      thread = {Work(), true, true};
    } else if (thread.loop) {
      if (was_timed) thread.loop->add(work_in(stretch));
      if (stretch.trigger == kBeforePause) profile.has_pauses = true;
      if (stretch.trigger != kBeforeFinish) continue;
      profile.loops.push_back(std::move(*thread.loop));
      thread.loop.reset();
    }
  }
  profile.has_thread_without_loop =
      std::ranges::any_of(threads, [](const auto& each) { return !each.second.had_loop; });
  return profile;
}

}  // namespace beliefbench::tracking::counting
