#!/usr/bin/python3
"""Measures how often `compare --run` raises a false alarm, and how often it finds a real slowdown.

  quiet      the suite against itself
  disturbed  the same, while another process takes a core on and off
  planted    two copies of the suite, in one of which a kernel does 15% more work
  table      prints the outcome as Markdown, beside that of Google Benchmark's compare.py on the same samples

Each comparison is kept as a file, so a command that was stopped goes on where it was. Only `table` can share the
machine with other work.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from outcomes import print_table

ROOT = Path(__file__).resolve().parents[2]
# The butterfly kernel is left out: it spends only part of its time in the slowed one, so no verdict is plainly right.
PLANTED_CASES = "^kernel/channels/n:1./threads:1"
CASES = PLANTED_CASES + "|^kernel/(dense|scan|lazy_plan|lazy_apply|lazy_fold|phases)/n:(.|10|12)/threads:1"
PLANTED_SUITES = ("beliefbench_benchmarks_planted_0", "beliefbench_benchmarks_planted_15")
COUNTS = {"quiet": 100, "disturbed": 100, "planted": 20}


def take_a_core_on_and_off() -> None:
    parent = multiprocessing.parent_process()
    while parent is not None and parent.is_alive():
        busy_until = time.monotonic() + random.uniform(0.05, 1)
        while time.monotonic() < busy_until:
            pass
        time.sleep(random.uniform(0.05, 1))


@contextlib.contextmanager
def disturbance() -> Iterator[None]:
    process = multiprocessing.Process(target=take_a_core_on_and_off, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.terminate()


def save(path: Path, content: object) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(content))
    partial.replace(path)


def time_cases(suite: Path, cases: str) -> dict[str, float]:
    command = [str(suite), f"--benchmark_filter={cases}", "--benchmark_min_time=0.02", "--benchmark_format=json"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {row["name"]: row["real_time"] for row in json.loads(output)["benchmarks"]}


def planted_sizes(suite: Path, planted: Path, cases: str) -> dict[str, float]:
    """The slowdown of each case that calls the kernel, as the median of 40 pairs; `compare` has no part in it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    pairs = []
    for _ in range(20):
        first, second, third, fourth = (time_cases(each, cases) for each in (suite, planted, planted, suite))
        pairs += [(first, second), (fourth, third)]
    os.sched_setaffinity(0, cores)
    return {name: statistics.median(new[name] / old[name] for old, new in pairs) for name in pairs[0][0]}


def run_comparisons(experiment: str, options: argparse.Namespace) -> None:
    old = new = options.build / "bench/beliefbench_benchmarks"
    if experiment == "planted":
        old, new = (options.build / "bench/tracking" / name for name in PLANTED_SUITES)
        if not (options.out / "sizes.json").exists():
            save(options.out / "sizes.json", planted_sizes(old, new, PLANTED_CASES))
    command = [str(options.build / "beliefbench"), "compare", "--run", str(old), str(new), "--filter", CASES,
               "--max-seconds", str(options.max_seconds), "--format", "json"]
    for index in range(options.count or COUNTS[experiment]):
        path = options.out / f"{experiment}-{index:03}.json"
        if path.exists():
            continue
        start = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.monotonic() - start
        if done.returncode not in (0, 1, 3):
            sys.exit(done.stderr)
        save(path, {"seconds": seconds, "exit_code": done.returncode, "comparison": json.loads(done.stdout)})
        print(f"{path.stem}: exit {done.returncode} after {seconds:.1f} s", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("steps", nargs="+", choices=[*COUNTS, "table"])
    parser.add_argument("--count", type=int, help="comparisons in each experiment (default: 100, 100 and 20)")
    parser.add_argument("--max-seconds", type=float, default=30, help="for one comparison (default: 30)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--out", type=Path, default=ROOT / "build/tracking-experiments")
    parser.add_argument("--compare-py", type=Path, default=Path("/usr/share/benchmark/compare.py"),
                        help="Debian has it in libbenchmark-tools, and it needs python3-scipy")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if set(options.steps) != {"table"}:
        targets = ["beliefbench_program", "beliefbench_benchmarks", *PLANTED_SUITES]
        subprocess.run(["cmake", "--build", options.build, "--target", *targets], check=True, stdout=sys.stderr)
    for step in options.steps:
        if step == "table":
            print_table(options.out, options.compare_py)
            continue
        with disturbance() if step == "disturbed" else contextlib.nullcontext():
            run_comparisons(step, options)


if __name__ == "__main__":
    main()
