"""Measures the goals for exact likelihoods on wide data, and checks that NumPy's figures agree.

A missed goal is reported, and is no error. Build beliefbench_time_wide first.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# BLAS reads this once, when NumPy is imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402

from numpy_wide import WideNetwork, directed_log_likelihoods, log_partition  # noqa: E402

VISIBLE = 784
SAMPLES = 10_000
AGREEMENT = 1e-9
# The direct form would take minutes, and each of its blocks of states takes the same time.
SHARES = {"direct": 1 / 16, "tables": 1.0}


@dataclass
class Timing:
    seconds: float
    peak_bytes: float
    figures: np.ndarray  # The bound, log Z if there is one, and each row's log-likelihood.


def random_case(hidden: int, samples: int, scale: float) -> tuple[WideNetwork, np.ndarray]:
    """The samples are the sigmoid belief network's own."""
    random = np.random.default_rng(1)
    shapes = [(hidden,), (VISIBLE, hidden), (VISIBLE,)]
    network = WideNetwork(*(scale * random.normal(size=shape) for shape in shapes))
    states = random.logistic(size=(samples, hidden)) < network.hidden_biases
    rows = random.logistic(size=(samples, VISIBLE)) < states @ network.weights.T + network.visible_biases
    return network, rows


class Timer:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.program = arguments.build / "bench/beliefbench_time_wide"
        self.seconds = arguments.seconds
        self.cpu = arguments.cpu_time

    def run(self, kind: str, *sizes: int, data: bytes = b"") -> Timing:
        command = [str(word) for word in (self.program, kind, self.seconds, *sizes)]
        wall, cpu, peak, *figures = map(float, subprocess.check_output(command, input=data).split())
        return Timing(cpu if self.cpu else wall, peak, np.array(figures))

    def ours(self, kind: str, network: WideNetwork, rows: np.ndarray, threads: int = 1) -> Timing:
        weights = network.weights.T if kind == "rbm" else network.weights
        arrays = (network.hidden_biases, weights, network.visible_biases, np.packbits(rows, axis=1, bitorder="little"))
        return self.run(kind, threads, *network.weights.shape, data=b"".join(array.tobytes() for array in arrays))

    def numpy(self, work: Callable[[], np.ndarray]) -> float:
        clock = time.process_time if self.cpu else time.perf_counter
        times: list[float] = []
        while sum(times) < self.seconds:
            start = clock()
            work()
            times.append(clock() - start)
        return min(times)


def show(what: str, basis: str, value: float, goal: float, at_least: bool) -> None:
    verdict = "met" if (value >= goal if at_least else value <= goal) else "missed"
    print(f"| {what} | {basis} | {value:.3g} | {'≥' if at_least else '≤'} {goal:g} | {verdict} |", flush=True)


def show_ratio(what: str, top: float, bottom: float, goal: float, at_least: bool = True) -> None:
    show(what, f"{top:.3g} s / {bottom:.3g} s", top / bottom, goal, at_least)


def numpy_work(kind: str, network: WideNetwork, rows: np.ndarray, form: str, share: float) -> Callable[[], np.ndarray]:
    if kind == "rbm":
        return partial(log_partition, network, form, share)
    return partial(directed_log_likelihoods, network, rows.astype(float), form, share)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--seconds", type=float, default=2, help="of repeated runs, of which the best counts")
    parser.add_argument("--scale", type=float, default=0.3, help="the standard deviation of the weights")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; leaves out two threads")
    parser.add_argument("--no-memory", action="store_true", help="leaves out 784 by 30, which takes a minute")
    arguments = parser.parse_args()
    timer = Timer(arguments)
    print(f"NumPy {np.__version__}\n\n| what | from | measured | goal | |\n| --- | --- | ---: | ---: | --- |")
    gaps = []
    for kind, what, samples, goal in (("rbm", "log Z", 0, 100), ("directed", "10,000 samples", SAMPLES, 20)):
        small, few = random_case(12, min(samples, 100), arguments.scale)
        expected = timer.ours(kind, small, few).figures[1:]
        gaps += [np.abs(numpy_work(kind, small, few, form, 1)() - expected).max() for form in SHARES]
        network, rows = random_case(20, samples, arguments.scale)
        ours = timer.ours(kind, network, rows).seconds
        for form, share in SHARES.items():
            theirs = timer.numpy(numpy_work(kind, network, rows, form, share)) / share
            show_ratio(f"{what}, 784 by 20, one thread: NumPy's {form} form over ours", theirs, ours, goal)
        for limit, name in (("fused", "a multiply-add"), ("add", "an addition")) if kind == "rbm" else ():
            least = timer.run(limit).seconds * VISIBLE * 2**20
            show_ratio(f"{what} over {name} and a multiplication for each state and unit", ours, least, 1.5, False)
        if not arguments.cpu_time:
            show_ratio(f"{what}: one thread over two", ours, timer.ours(kind, network, rows, 2).seconds, 1.8)
    for kind, samples in () if arguments.no_memory else (("rbm", SAMPLES), ("directed", 100)):
        timing = timer.ours(kind, *random_case(30, samples, arguments.scale), len(os.sched_getaffinity(0)))
        show(f"MiB for 784 by 30, {kind}, {samples:,} samples", f"{timing.seconds:.3g} s", timing.peak_bytes / 2**20,
             500, False)
    if not np.max(gaps) <= AGREEMENT:
        print(f"NumPy differs by {np.max(gaps):g}.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
