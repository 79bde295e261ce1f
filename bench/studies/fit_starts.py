#!/usr/bin/env python3
"""Prints how often one start of `fit` succeeds on targets that its architecture is known to hold.

It needs the Python module, and takes about a minute of one core.
"""

from typing import Iterator

import numpy as np
from numpy.typing import NDArray

import beliefbench as bb

STARTS = 800
NETWORKS = 20
SOLVED_KL = 1e-5
Reals = NDArray[np.float64]


def random_kernel(architecture: str, k: int, n: int, spread: float, seed: int) -> Reals:
    """With normal weights, and biases that leave each unit's logit normal round 0 when half its inputs are on."""
    random = np.random.RandomState(seed)

    def layer(units: int, inputs: int) -> tuple[Reals, Reals]:
        weights = random.normal(0, spread, (units, inputs))
        return weights, random.normal(0, spread / 2, units) - weights.sum(1) / 2

    family, size = architecture.split(":")[0], int(architecture.split(":")[1])
    if family == "shallow":
        network = bb.Network(layers=[layer(size, k), layer(n, size)])
    else:
        weights, biases = layer(size if family == "rbm" else n, n)
        rbm = (weights, biases, random.normal(0, spread / 2, n) - weights.sum(0) / 2)
        network = bb.Network(rbm=rbm, layers=[] if family == "rbm" else [layer(n, n) for _ in range(size - 2)])
    return np.asarray(bb.evaluate(network).kernel)


def cases() -> Iterator[tuple[str, str, list[Reals]]]:
    twelve = np.ones((1, 16))
    twelve[0, [9, 10, 12, 15]] = 0
    yield "rbm:3", "twelve states", [twelve / 12]
    for architecture, k, n in [("rbm:3", 0, 4), ("rbm:8", 0, 5), ("shallow:3", 1, 2), ("shallow:4", 4, 1),
                               ("shallow:7", 0, 4), ("dbn:4", 0, 5)]:
        yield architecture, "parity", [bb.target("parity", k=k, n=n)]
    for architecture, k, n in [("rbm:4", 0, 6), ("shallow:3", 2, 3), ("dbn:3", 0, 5)]:
        for name, spread in [("blunt networks", 2), ("sharp networks", 6)]:
            yield architecture, name, [random_kernel(architecture, k, n, spread, seed) for seed in range(NETWORKS)]


def successes(architecture: str, target: Reals, starts: int) -> int:
    # A tolerance that is met would end the search.
    figures = bb.fit(architecture, target, restarts=starts, tolerance=1e-300, progress=False).figures
    return int(figures["starts_at_best"]) if figures["error_kl"] < SOLVED_KL else 0


def main() -> None:
    print("| architecture | target | k, n | starts that succeed | targets fitted |\n| --- | --- | --- | --- | --- |")
    for architecture, name, targets in cases():
        counts = [successes(architecture, target, STARTS // len(targets)) for target in targets]
        k, n = (size.bit_length() - 1 for size in targets[0].shape)
        print(f"| `{architecture}` | {name} | {k}, {n} | {sum(counts) / STARTS:.0%} "
              f"| {np.count_nonzero(counts)} of {len(counts)} |", flush=True)


if __name__ == "__main__":
    main()
