"""A small CMake project in a git repository, whose benchmarks report the times that its commits plant."""

import os
import re
import subprocess
from pathlib import Path

CMAKE = """cmake_minimum_required(VERSION 3.22)
project(words CXX)
find_package(benchmark REQUIRED)
add_library(words SHARED words.cpp)
add_executable(my_benchmarks benchmarks.cpp)
target_link_libraries(my_benchmarks PRIVATE words benchmark::benchmark_main)
"""

# The cost is in a shared library, so a program that is parted from its own build gives another commit's time.
BENCHMARKS = """#include <benchmark/benchmark.h>
double parse_seconds();
void parse(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(parse_seconds()); }
void print(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(0.005); }
BENCHMARK(parse)->UseManualTime();
BENCHMARK(print)->UseManualTime();
"""

# It holds 1,000 bytes more with each iteration, and is ten times as quick under the name "fast".
GROWING_SUITE = """#include <benchmark/benchmark.h>
double seconds = 0;
long held = 0;
struct Memory : benchmark::MemoryManager {
  void Start() override { held = 0; }
  void Stop(Result& result) { result.max_bytes_used = held; }
  void Stop(Result* result) { Stop(*result); }
} memory;
void grow(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(seconds), held += 1000; }
BENCHMARK(grow)->UseManualTime();
int main(int count, char** words) {
  seconds = std::string(words[0]) == "./fast" ? 2e-4 : 2e-3;
  benchmark::Initialize(&count, words);
  benchmark::RegisterMemoryManager(&memory);
  benchmark::RunSpecifiedBenchmarks();
}
"""

# A stand-in for a Google Benchmark suite, whose timings are not left to the machine.
SUITE = """#!/bin/sh
for argument; do
  case $argument in
    --help) echo "benchmark [--benchmark_filter=<regex>]"; exit ;;
    --benchmark_out=*) out=${argument#*=} ;;
  esac
done
echo '{"context": {"host_name": "box"},
       "benchmarks": [{"name": "a", "real_time": TIME}, {"name": "b", "real_time": 50}]}' >"$out"
"""


def clean_environment():
    """Without the user's git settings or a judge of their choice, and with no way for git to reach another machine."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") and name != "BELIEFBENCH"}
    return {**kept, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}


def toolchain():
    """The variables that build a project with the compiler and the Google Benchmark that this one was built with."""
    settings = (Path(os.environ["BELIEFBENCH_BUILD_DIR"]) / "CMakeCache.txt").read_text()
    cache = dict(re.findall(r"^(\w+):\w+=(.*)", settings, re.MULTILINE))
    return {"CXX": cache["CMAKE_CXX_COMPILER"], "benchmark_DIR": cache.get("benchmark_DIR", "")}


def git(folder, *arguments):
    return subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments],
                          cwd=folder, env=clean_environment(), check=True, capture_output=True,
                          text=True).stdout.strip()


def commit(folder, files):
    if not folder.exists():
        git(folder.parent, "init", "--initial-branch", "main", folder)
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", *files)
    git(folder, "commit", "--allow-empty", "--message", "A change")
    return git(folder, "rev-parse", "HEAD")


def commit_compiled(folder, milliseconds):
    """Its work is in proportion to the time that it reports."""
    work = f"for (volatile int turn = 0; turn < {round(1000 * milliseconds)};) turn = turn + 1;"
    return commit(folder, {"CMakeLists.txt": CMAKE, "benchmarks.cpp": BENCHMARKS,
                           "words.cpp": f"double parse_seconds() {{ {work} return {milliseconds}e-3; }}\n"})


def commit_scripted(folder, nanoseconds, build="install suite.sh suite"):
    """It is built by `sh build.sh`, as `suite`."""
    return commit(folder, {"suite.sh": SUITE.replace("TIME", str(nanoseconds)), "build.sh": build})
