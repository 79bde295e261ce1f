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
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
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
SERIAL = "kernel/lazy_serial/n:22/threads:1"
PRODUCTS = ("limit/eigen_product/n:14/blocks:1", "limit/eigen_product/n:14/blocks:128")
DEEP = (("gray", 24), ("gray-single", 22), ("sutskever-hinton", 22), ("tree", 22))
NOISES = (1e-12, 1e-9, 1e-6, 1e-4, 1e-2)
THREADED = ("montufar-fixed", "montufar-trainable", "gray", "gray-single", "sutskever-hinton", "rbm")
READS = {"gray": 10, "montufar-fixed": 40, "rbm": 100, "montufar-trainable": 400}
FITS = ((69, 12, 10000), (112, 20, 2000), (784, 20, 10000))
SMALLEST = ("lookup", "lookup:64", "rbm-stars", "tree-stars")
LARGEST_N = {"lookup": 24, "tree-stars": 24, "rbm-stars": 22}
BESIDE_BUSY = ("build --construction tree --n 18 --out tree.h5", "eval tree.h5",
               "build --construction gray --n 14 --sharpness 12 --out blunt.h5", "eval blunt.h5",
               "build --construction lookup --n 20 --out lookup.h5", "eval lookup.h5",
               "fit --architecture rbm:12 --n 8 --out fit.h5", "hardest --architecture rbm:2 --n 3 --out hard.h5",
               "run --construction gray,tree-stars,rbm --n 18 --out {}.h5")
MEBIBYTE = 1 << 20


@dataclass
class Measured:
    milliseconds: float
    parameters: float = 0
    evaluating: float = 0
    cpu: float = 0
    peak_bytes: float = 0
    status: str = ""
    serial_share: float = 0


def whole(kind: str, construction: str, n: int) -> str:
    return f"{kind}/{construction}/n:{n}/k:0/threads:1"


def speed_cases() -> list[str]:
    names = [READ, SERIAL, *PRODUCTS, whole("build", "gray", 20)]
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
    return {name: Measured(statistics.median(row["real_time"] for row in runs) / 1000, runs[0].get("parameters", 0),
                           serial_share=statistics.median(row.get("serial_share", 0) for row in runs))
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
    show("the serial share of `lazy`: `gray` at n = 22", "applying steps / evaluating", times[SERIAL].serial_share, 0.1,
         False)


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


def show_smallest(build: Path, repetitions: int) -> None:
    """The constructions with the fewest parameters, against those of the papers."""
    def evaluating(flags: str) -> dict[tuple[object, ...], Measured]:
        cases = run_study(build, f"{flags} --threads 1,2 --repetitions {repetitions}", "threads")
        return {key: Measured(case.evaluating) for key, case in cases.items()}

    times = evaluating(f"--construction gray,{','.join(SMALLEST)} --n 20")
    for name in SMALLEST:
        show_ratio(f"evaluating `{name}`, against `gray`", times[name, 2], times["gray", 2], 5, False)
    for name in SMALLEST:
        show_ratio(f"two threads against one: evaluating `{name}`", times[name, 1], times[name, 2], 1.7, True)
    times = evaluating("--construction shallow-stars,montufar-fixed --k 10 --n 10")
    show_ratio("evaluating `shallow-stars` at (10, 10), against `montufar-fixed`", times["shallow-stars", 2],
               times["montufar-fixed", 2], 1, False)
    for name, goal in LARGEST_N.items():
        for n in range(goal, 0, -1):
            case = run_study(build, f"--construction {name} --n {n}")[(name,)]
            if case.status == "ok":
                basis = f"{case.milliseconds / 1000:.3g} s, {case.peak_bytes / MEBIBYTE:.0f} MiB"
                show(f"the largest n up to the goal that ends `ok` by default: `{name}`", basis, n, goal, True)
                break


def show_shuffled(build: Path, repetitions: int) -> None:
    times = run_suite(build, repetitions, ["(stored|shuffled)/.*"])
    for case, shuffled in sorted(times.items()):
        if found := re.fullmatch(r"shuffled(/(.*)/n:(\d+)/k:(\d+)/.*)", case):
            what = f"each layer's units shuffled, against in order: `{found[2]}` at ({found[4]}, {found[3]})"
            show_ratio(what, shuffled, times["stored" + found[1]], 3, False)


def show_beside_busy(build: Path, repetitions: int) -> None:
    unset = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        def milliseconds(command: str, **variables: str) -> float:
            start = time.perf_counter()
            subprocess.run([build.resolve() / "beliefbench", *command.format(start).split()], cwd=folder, check=True,
                           capture_output=True, env={**unset, **variables})
            return 1000 * (time.perf_counter() - start)

        try:
            for command in BESIDE_BUSY:
                pairs = [(milliseconds(command), milliseconds(command, OMP_NUM_THREADS="1"))
                         for _ in range(repetitions)]
                default, one = (Measured(statistics.median(times)) for times in zip(*pairs))
                what = f"default threads against one, beside a busy process: `{command.split(' --out')[0]}`"
                show_ratio(what, default, one, 1.3, False)
        finally:
            busy.kill()


def show_papers(build: Path, repetitions: int, study_repetitions: int) -> None:
    times = run_suite(build, repetitions, speed_cases())
    show_speed(times)
    show_cliffs(build, study_repetitions)
    read = Measured(times[READ].milliseconds, times[whole("evaluate", "gray", 20)].parameters)
    show_threads(build, study_repetitions, read)
    show_memory(build)


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "fitting": lambda: show_fitting(given.build, given.repetitions),
        "papers": lambda: show_papers(given.build, given.repetitions, given.study_repetitions),
        "smallest": lambda: show_smallest(given.build, given.repetitions),
        "shuffled": lambda: show_shuffled(given.build, given.repetitions),
        "busy": lambda: show_beside_busy(given.build, given.repetitions),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--repetitions", type=int, default=9)
    parser.add_argument("--study-repetitions", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="measure only these goals")
    given: argparse.Namespace = parser.parse_args()
    print("| what | from | measured | goal | |\n| --- | --- | ---: | ---: | --- |")
    for part in given.only:
        parts[part]()


if __name__ == "__main__":
    main()
