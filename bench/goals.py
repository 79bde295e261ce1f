"""Measures the speed and memory goals as ratios within one run of the suite, and prints them as a Markdown table.

The comparison with other tools is in peers/. A missed goal is reported, and is no error.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

GROWING = ("gray", "gray-single", "sutskever-hinton", "montufar-fixed")
SHARED = {
    "`dense`, 14 units to 14": ("kernel/dense/n:14", 1.7),
    "`butterfly`, a layer of `gray` at n = 20": ("kernel/butterfly/n:20", 1.7),
    "`shallow`, (k, n) = (6, 12)": ("evaluate/montufar-fixed/n:12/k:6", 1.7),
    "`lazy`, `gray` at n = 20": ("evaluate/gray/n:20/k:0", 1.4),
}
READ = "limit/read_gray/n:20"
PRODUCTS = ("limit/eigen_product/n:14/blocks:1", "limit/eigen_product/n:14/blocks:128")
DEEP = (("gray", 24), ("gray-single", 22), ("sutskever-hinton", 22), ("tree", 22))
MEBIBYTE = 1 << 20


@dataclass
class Measured:
    milliseconds: float
    parameters: float


def whole(kind: str, construction: str, n: int) -> str:
    return f"{kind}/{construction}/n:{n}/k:0/threads:1"


def run_suite(build: Path, repetitions: int) -> dict[str, Measured]:
    names = [READ, *PRODUCTS, whole("build", "gray", 20)]
    names += [whole("evaluate", name, n) for name in GROWING for n in (16, 20)]
    names += [f"{case}/threads:{threads}" for case, _ in SHARED.values() for threads in (1, 2)]
    command = [str(build / "bench/beliefbench_benchmarks"), f"--benchmark_filter=^({'|'.join(names)})/",
               f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving=true",
               "--benchmark_min_time=0.2", "--benchmark_format=json"]
    rows = defaultdict(list)
    for row in json.loads(subprocess.check_output(command))["benchmarks"]:
        if row["run_type"] == "iteration":
            rows[re.sub("/process_time.*", "", row["name"])].append(row)
    return {name: Measured(statistics.median(row["real_time"] for row in runs) / 1000, runs[0].get("parameters", 0))
            for name, runs in rows.items()}


def show(what: str, basis: str, value: float, goal: float, at_least: bool) -> None:
    met = value >= goal if at_least else value <= goal
    print(f"| {what} | {basis} | {value:.3g} | {'≥' if at_least else '≤'} {goal:g} | {'met' if met else 'missed'} |")


def show_ratio(what: str, top: Measured, bottom: Measured, goal: float, at_least: bool) -> None:
    basis = f"{top.milliseconds:.4g} ms / {bottom.milliseconds:.4g} ms"
    show(what, basis, top.milliseconds / bottom.milliseconds, goal, at_least)


def show_speed(times: dict[str, Measured]) -> None:
    for name in GROWING:
        small, large = (times[whole("evaluate", name, n)] for n in (16, 20))
        growth, size = large.milliseconds / small.milliseconds, large.parameters / small.parameters
        basis = f"{large.milliseconds:.4g} ms / {small.milliseconds:.4g} ms / {size:.1f}"
        show(f"growth in time over growth in parameters, n = 16 to 20: `{name}`", basis, growth / size, 1.5, False)
    gray = times[whole("evaluate", "gray", 20)]
    show_ratio("`gray` at n = 20 over one read of its parameters", gray, times[READ], 20, False)
    show_ratio("building `gray` at n = 20 over evaluating it", times[whole("build", "gray", 20)], gray, 1, False)
    product = min((times[name] for name in PRODUCTS), key=lambda each: each.milliseconds)
    show_ratio("flop rate of `dense` over Eigen's", product, times["kernel/dense/n:14/threads:1"], 0.7, True)
    for what, (case, goal) in SHARED.items():
        one, two = (times[f"{case}/threads:{threads}"] for threads in (1, 2))
        show_ratio(f"two threads against one: {what}", one, two, goal, True)


def show_memory(build: Path) -> None:
    program = str(build / "beliefbench")
    for name, n in DEEP:
        with tempfile.TemporaryDirectory() as folder:
            results = str(Path(folder) / "results.h5")
            command = [program, "run", "--construction", name, "--n", str(n), "--out", results]
            subprocess.run(command, check=True, capture_output=True)
            rows = json.loads(subprocess.check_output([program, "export", results, "--format", "json"]))["rows"]
        peak = rows[0]["peak_bytes"]
        basis = f"{peak / MEBIBYTE:.0f} MiB, `{rows[0]['status']}`"
        show(f"bytes a state beyond 100 MiB: `{name}` at n = {n}", basis, (peak - 100 * MEBIBYTE) / (1 << n), 64, False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--repetitions", type=int, default=9)
    arguments = parser.parse_args()
    print("| what | from | measured | goal | |\n| --- | --- | ---: | ---: | --- |")
    show_speed(run_suite(arguments.build, arguments.repetitions))
    show_memory(arguments.build)


if __name__ == "__main__":
    main()
