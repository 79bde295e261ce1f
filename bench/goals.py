"""Measures the speed and memory goals as ratios within one run of the suite, and prints them as a Markdown table.

The comparison with other tools is in peers/. A missed goal is reported, and is no error.
"""

import argparse
import json
import math
import os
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
NOISES = (1e-12, 1e-9, 1e-6, 1e-4, 1e-2)
THREADED = ("montufar-fixed", "montufar-trainable", "gray", "gray-single", "sutskever-hinton", "rbm")
READS = {"gray": 10, "montufar-fixed": 40, "rbm": 100, "montufar-trainable": 400}
FITS = ((69, 12, 10000), (112, 20, 2000), (784, 20, 10000))
MEBIBYTE = 1 << 20


@dataclass
class Measured:
    milliseconds: float
    parameters: float = 0
    evaluating: float = 0
    cpu: float = 0
    peak_bytes: float = 0
    status: str = ""


def whole(kind: str, construction: str, n: int) -> str:
    return f"{kind}/{construction}/n:{n}/k:0/threads:1"


def speed_cases() -> list[str]:
    names = [READ, *PRODUCTS, whole("build", "gray", 20)]
    names += [whole("evaluate", name, n) for name in GROWING for n in (16, 20)]
    return names + [f"{case}/threads:{threads}" for case, _ in SHARED.values() for threads in (1, 2)]


def run_suite(build: Path, repetitions: int, names: list[str]) -> dict[str, Measured]:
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
    print(f"| {what} | {basis} | {value:.3g} | {'≥' if at_least else '≤'} {goal:g} | {'met' if met else 'missed'} |",
          flush=True)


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


def show_fitting(build: Path, repetitions: int) -> None:
    times = run_suite(build, repetitions, ["fit/.*"])
    for n, m, rows in FITS:
        size = f"n:{n}/m:{m}/rows:{rows}"
        step, floor = (times[f"fit/{part}/{size}/threads:1"] for part in ("step", "floor"))
        what = f"a step of `fit` over log Z and the data's product: `rbm:{m}`, {rows:,} samples of {n} columns"
        show_ratio(what, step, floor, 5, False)
    show_ratio("two threads against one: the last of those steps", step, times[f"fit/step/{size}/threads:2"], 1.8, True)


def run_study(build: Path, flags: str, *settings: str) -> dict[tuple[object, ...], Measured]:
    """Medians over repetitions, by construction and the given settings. A case that did not finish is infinite."""
    program = str(build / "beliefbench")
    with tempfile.TemporaryDirectory() as folder:
        results = str(Path(folder) / "results.h5")
        subprocess.run([program, "run", *flags.split(), "--out", results], check=True, capture_output=True,
                       env={**os.environ, "OMP_WAIT_POLICY": "passive"})
        rows = json.loads(subprocess.check_output([program, "export", results, "--format", "json"]))["rows"]
    cases = defaultdict(list)
    for row in rows:
        cases[tuple(row[name] for name in ("construction", *settings))].append(row)

    def milliseconds(runs: list[dict[str, float]], *columns: str) -> float:
        if any(row["eval_seconds"] is None for row in runs):
            return math.inf
        return 1000 * statistics.median(sum(row[name] for name in columns) for row in runs)

    return {key: Measured(milliseconds(runs, "build_seconds", "eval_seconds"), runs[0]["parameters"],
                          milliseconds(runs, "eval_seconds"), milliseconds(runs, "cpu_seconds"),
                          max(row["peak_bytes"] or 0 for row in runs), runs[0]["status"])
            for key, runs in cases.items()}


def show_cliffs(build: Path, repetitions: int) -> None:
    names = [name for name, _ in DEEP]
    common = f"--construction {','.join(names)} --threads 2 --repetitions {repetitions}"
    times = run_study(build, f"{common} --n 20 --tolerance 1e-1,1e-2,1e-3,1e-4,1e-5,1e-6,1e-7,1e-8", "tolerance")
    for what, tolerances, goal in (("1e-3 to 1e-8, the slowest", (1e-3, 1e-4, 1e-5, 1e-7, 1e-8), 2),
                                   ("1e-2", (1e-2,), 5), ("1e-1", (1e-1,), 30)):
        for name in names:
            slowest = max((times[name, each] for each in tolerances), key=lambda each: each.milliseconds)
            show_ratio(f"tolerance {what}, against 1e-6: `{name}`", slowest, times[name, 1e-6], goal, False)
    times = run_study(build, f"{common} --n 16 --noise {','.join(map(str, (0, *NOISES)))}", "noise")
    for name in names:
        noisy = Measured(max(times[name, noise].evaluating for noise in NOISES))
        show_ratio(f"evaluating with noise of 1e-12 to 1e-2, the slowest, against none, n = 16: `{name}`", noisy,
                   Measured(times[name, 0].evaluating), 5, False)


def show_threads(build: Path, repetitions: int, read: Measured) -> None:
    for k, n in ((0, 20), (4, 16)):
        flags = f"--construction {','.join(THREADED)} --k {k} --n {n} --threads 1,2 --repetitions {repetitions}"
        times = run_study(build, flags, "threads")
        for name in THREADED:
            show_ratio(f"two threads against one: `{name}` at ({k}, {n})", times[name, 1], times[name, 2], 1.6, True)
        for name in THREADED:
            two = times[name, 2]
            alone = Measured(max(2 * two.milliseconds - two.cpu, 0))
            what = f"CPU time with the other thread idle: `{name}` at ({k}, {n})"
            show_ratio(what, alone, Measured(two.cpu), 0.25, False)
        for name, goal in READS.items() if k == 0 else ():
            one_read = Measured(read.milliseconds * times[name, 2].parameters / read.parameters)
            show_ratio(f"reads of the parameters, on two threads: `{name}`", times[name, 2], one_read, goal, False)


def show_memory(build: Path) -> None:
    for name, n in DEEP:
        case = run_study(build, f"--construction {name} --n {n}")[(name,)]
        beyond = (case.peak_bytes - 100 * MEBIBYTE) / (1 << n)
        basis = f"{case.peak_bytes / MEBIBYTE:.0f} MiB, `{case.status}`"
        show(f"bytes a state beyond 100 MiB: `{name}` at n = {n}", basis, beyond, 64, False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--repetitions", type=int, default=9)
    parser.add_argument("--study-repetitions", type=int, default=3)
    parser.add_argument("--only-fitting", action="store_true", help="only the goals of a fit to wide samples")
    arguments = parser.parse_args()
    print("| what | from | measured | goal | |\n| --- | --- | ---: | ---: | --- |")
    show_fitting(arguments.build, arguments.repetitions)
    if arguments.only_fitting:
        return
    times = run_suite(arguments.build, arguments.repetitions, speed_cases())
    show_speed(times)
    show_cliffs(arguments.build, arguments.study_repetitions)
    read = Measured(times[READ].milliseconds, times[whole("evaluate", "gray", 20)].parameters)
    show_threads(arguments.build, arguments.study_repetitions, read)
    show_memory(arguments.build)


if __name__ == "__main__":
    main()
