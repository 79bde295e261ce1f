"""Times beliefbench, NumPy and pyAgrum on the same network files, checks that they agree, and prints the ratios.

Each tool starts from weights in memory, and gets the best of its forms and of repeated runs.
"""

import argparse
import importlib.util
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np

import numpy_peer
from network_file import BeliefNetwork, Layer, read_network, write_network

AGREEMENT = 1e-9
SECONDS_OF_REPEATS = 1.0


@dataclass
class Timing:
    form: str
    seconds: float
    mass: np.ndarray


def make_network(case: str, build: Path, path: Path) -> None:
    """`dense:N` is one random layer of N units under N; any other name is a construction."""
    name, _, size = case.partition(":")
    if name != "dense":
        command = [build / "beliefbench", "build", "--construction", name, "--n", size, "--out", path]
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        return
    n = int(size)
    normal = np.random.default_rng(1).normal
    top = Layer(np.zeros((1, n)), np.zeros(1))
    write_network(path, BeliefNetwork(top, normal(size=n), [Layer(normal(size=(n, n)), normal(size=n))]))


def time_beliefbench(path: Path, build: Path, threads: int) -> Timing:
    kernel = path.with_suffix(".kernel.h5")
    command = [build / "bench/beliefbench_time_network", path, kernel, threads, SECONDS_OF_REPEATS]
    seconds, _, method = subprocess.check_output([str(word) for word in command], text=True).split()
    with h5py.File(kernel) as file:
        return Timing(f"{method}, threads: {threads}", float(seconds), file["kernel"][0])


def time_form(path: Path, peer: str, form: str, threads: int) -> Timing:
    network = read_network(path)
    if peer == "NumPy":
        evaluate = numpy_peer.prepare(network, int(form))
        form = f"blocks of {form}"
    else:
        import pyagrum_peer
        evaluate = pyagrum_peer.prepare(network, form, threads)
    times: list[float] = []
    while sum(times) < SECONDS_OF_REPEATS:
        start = time.perf_counter()
        mass = evaluate()
        times.append(time.perf_counter() - start)
    return Timing(f"{form}, threads: {threads}", min(times), mass)


def in_child(work: Callable[[], Timing], threads: int, timeout: float) -> Timing | None:
    """BLAS reads its number of threads once, at its start; and a form that is too slow can be stopped."""
    os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(work).get(timeout)
        except multiprocessing.TimeoutError:
            return None


def forms(case: str) -> Iterator[tuple[str, list[str]]]:
    yield "NumPy", ["512", "2048", "16384"]
    # A dense layer gives pyAgrum one table over all its inputs and units together.
    if not case.startswith("dense:") and importlib.util.find_spec("pyagrum"):
        import pyagrum_peer
        yield "pyAgrum", list(pyagrum_peer.ENGINES)


def compare_case(case: str, arguments: argparse.Namespace, path: Path) -> bool:
    make_network(case, arguments.build, path)
    teams = sorted({1, arguments.threads})
    ours = min((time_beliefbench(path, arguments.build, threads) for threads in teams), key=lambda each: each.seconds)
    print(f"| {case} | beliefbench | {ours.form} | {ours.seconds:.3g} | 1 | |", flush=True)
    agree = True
    for peer, names in forms(case):
        tried = [in_child(partial(time_form, path, peer, name, threads), threads, arguments.timeout)
                 for name in names for threads in teams]
        finished = [timing for timing in tried if timing]
        if not finished:
            print(f"| {case} | {peer} | no form ended in {arguments.timeout:g} s | | | |", flush=True)
            continue
        best = min(finished, key=lambda each: each.seconds)
        gap = np.max([np.abs(timing.mass - ours.mass).sum() / 2 for timing in finished])
        agree &= bool(gap <= AGREEMENT)
        ratio = float(f"{best.seconds / ours.seconds:.4g}")
        print(f"| {case} | {peer} | {best.form} | {best.seconds:.3g} | {ratio:g} | {gap:.1e} |", flush=True)
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["gray:12", "sutskever-hinton:10", "dense:14"], metavar="NAME:N")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)),
                        help="each tool is tried with these and with 1")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for one form of a peer")
    arguments = parser.parse_args()
    if not importlib.util.find_spec("pyagrum"):
        print("pyAgrum is not installed, so it is skipped; docs/performance.md says how to get it.", file=sys.stderr)
    print("| network | tool | best form | seconds | times beliefbench | total variation from it |")
    print("| --- | --- | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        agree = [compare_case(case, arguments, Path(folder) / "network.h5") for case in arguments.cases]
    if not all(agree):
        print(f"A peer differs by more than {AGREEMENT:g}.", file=sys.stderr)
    return 0 if all(agree) else 1


if __name__ == "__main__":
    sys.exit(main())
