#!/usr/bin/env python3
"""Runs or resumes the study of results/wide-data: rbm:M beside scikit-learn's BernoulliRBM, all scored exactly.

It needs the Python module, scikit-learn and gnuplot, and takes about a quarter of an hour of one core.
BELIEFBENCH_PROGRAM names a program to use instead of building one.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np
import sklearn
from sklearn.neural_network import BernoulliRBM
from study_tools import ROOT, Panel, Row, find_program, plot, table

import beliefbench as bb

CREDITS = {
    "plants": 'as split by Lowd and Davis, "Learning Markov Network Structure with Decision Trees", ICDM 2010',
    "mushrooms": 'as split by Larochelle and Murray, "The Neural Autoregressive Distribution Estimator", AISTATS 2011',
}
HIDDEN_UNITS = (4, 8, 12, 16, 20)
RATES = (0.03, 0.1, 0.3, 1, 3)
BATCH = 32
SHORT_RUN, LONG_RUN = 10_000, 40_000
COLUMNS = ("data", "trainer", "hidden_units", "parameters", "test_log_likelihood", "validation_log_likelihood",
           "log_error_bound", "chosen", "cpu_seconds", "version")
METHOD = f"""\
Made by `bench/studies/wide_data.py`. Figures are exact mean test log-likelihoods in nats, and higher is better. Each
is from one seed, and another may end in a different optimum. CPU times include the tuning, and are no benchmark.

- **`rbm:M`** is `fit` with one start, and otherwise its defaults. Validation chooses among three weight decays, and
  when to stop.
- **`BernoulliRBM`, tuned** is persistent contrastive divergence as in `partial_fit`, on random batches of {BATCH}.
  The visible biases start at the data's log odds, and the learning rate falls linearly to 0. It makes {SHORT_RUN:,}
  updates from each of the rates {", ".join(map(str, RATES))}, and then {LONG_RUN:,} afresh from the best. The exact
  validation likelihood chooses that rate, and the best of all those runs. Longer runs may gain more.
- **`BernoulliRBM`, defaults** sets only the size and the seed.
"""


class Splits(NamedTuple):
    stem: Path
    train: np.ndarray
    valid: np.ndarray
    test: np.ndarray


Trained = tuple[bb.Network, str]  # With what validation chose.


def read_splits(stem: Path) -> Splits:
    parts = (np.loadtxt(f"{stem}.{part}.data", np.uint8, delimiter=",") for part in ("train", "valid", "test"))
    return Splits(stem, *parts)


def network_of(model: BernoulliRBM) -> bb.Network:
    return bb.Network(rbm=(model.components_, model.intercept_hidden_, model.intercept_visible_))


def score(network: bb.Network, samples: np.ndarray) -> float:
    return float(bb.log_likelihood(network, samples).mean())


def train_exactly(data: Splits, hidden: int) -> Trained:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "net.h5"
        figures = json.loads(subprocess.check_output(
            [find_program(), "fit", "--architecture", f"rbm:{hidden}", "--restarts", "1", "--max-seconds", "36000",
             "--target", f"{data.stem}.train.data", "--validation", f"{data.stem}.valid.data", "--out", out,
             "--format", "json"]))
        return bb.load(out), f"decay {figures['weight_decay']:.1e}, step {figures['iteration']}"


def anneal(train: np.ndarray, hidden: int, rate: float, updates: int) -> bb.Network:
    model = BernoulliRBM(hidden, learning_rate=rate, batch_size=BATCH, random_state=1)
    means = (train.sum(axis=0) + 0.5) / (len(train) + 1)
    model.intercept_visible_ = np.log(means / (1 - means))
    batches = np.random.default_rng(1).integers(len(train), size=(updates, BATCH))
    model.partial_fit(train[batches[0]].astype(float))
    for update in range(1, updates):
        model.learning_rate = rate * (1 - update / updates)
        # This is partial_fit without its checks of the arguments, which take most of its time.
        model._fit(train[batches[update]].astype(float), model.random_state_)
    return network_of(model)


def train_tuned(data: Splits, hidden: int) -> Trained:
    runs = {(rate, SHORT_RUN): anneal(data.train, hidden, rate, SHORT_RUN) for rate in RATES}
    rate, _ = max(runs, key=lambda run: score(runs[run], data.valid))
    runs[rate, LONG_RUN] = anneal(data.train, hidden, rate, LONG_RUN)
    rate, updates = max(runs, key=lambda run: score(runs[run], data.valid))
    return runs[rate, updates], f"rate {rate:g}, {updates:,} updates"


def train_untuned(data: Splits, hidden: int) -> Trained:
    return network_of(BernoulliRBM(hidden, random_state=1).fit(data.train)), ""


TRAINERS: dict[str, tuple[Callable[[Splits, int], Trained], str]] = {
    "rbm:M": (train_exactly, f"beliefbench {bb.__version__}"),
    "BernoulliRBM, tuned": (train_tuned, f"scikit-learn {sklearn.__version__}"),
    "BernoulliRBM, defaults": (train_untuned, f"scikit-learn {sklearn.__version__}"),
}


def cpu_seconds() -> float:
    """Of this process and its children."""
    return sum(os.times()[:4])


def read_rows(path: Path) -> dict[tuple[str, str, int], Row]:
    with path.open(newline="") as file:
        return {(row["data"], row["trainer"], int(row["hidden_units"])): row for row in csv.DictReader(file)}


def add_missing_rows(path: Path, name: str, data: Splits) -> None:
    done = read_rows(path)
    for hidden in HIDDEN_UNITS:
        for trainer, (train, version) in TRAINERS.items():
            if (name, trainer, hidden) in done:
                continue
            start = cpu_seconds()
            network, chosen = train(data, hidden)
            seconds = cpu_seconds() - start
            tested = bb.evaluate(network, test=data.test).figures
            row = (name, trainer, hidden, (hidden + 1) * (data.test.shape[1] + 1) - 1, tested["test_log_likelihood"],
                   score(network, data.valid), tested["log_error_bound"], chosen, round(seconds, 1), version)
            with path.open("a", newline="") as file:
                csv.writer(file, lineterminator="\n").writerow(row)
            print(*row, flush=True)


def write_report(out: Path) -> None:
    rows = read_rows(out / "results.csv")
    bound = max(float(row["log_error_bound"]) for row in rows.values())
    text = f"# RBMs on wide data\n\n{METHOD}\nThe largest proven bound on a sample's error is {bound:.0e}.\n"
    panels = []
    for name, credit in CREDITS.items():
        own = [[rows[name, trainer, hidden] for trainer in TRAINERS] for hidden in HIDDEN_UNITS]
        text += table(name, ["M", "parameters", *(f"`{trainer}`" for trainer in TRAINERS), "validation chose",
                             "CPU seconds"],
                      ([line[0]["hidden_units"], line[0]["parameters"],
                        *(f"{float(row['test_log_likelihood']):.2f}" for row in line),
                        "; ".join(row["chosen"] for row in line if row["chosen"]),
                        "; ".join(row["cpu_seconds"] for row in line)] for line in own))
        text += f"\nData: {name}, {credit}.\n"
        series = {column[0]["trainer"]: [(int(row["parameters"]), float(row["test_log_likelihood"])) for row in column]
                  for column in zip(*own)}
        panels.append(Panel(f"{name}, {credit.split(',')[0]}", series))
    (out / "tables.md").write_text(text + "\n![Test log-likelihood against parameters](likelihood.svg)\n")
    plot(out / "likelihood.svg", panels, "parameters (M = 4 to 20)", "test log-likelihood (nats)", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with {plants,mushrooms}.{train,valid,test}.data")
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "build/studies/wide-data")
    arguments = parser.parse_args()
    try:
        data = {name: read_splits(arguments.data / name) for name in CREDITS}
    except (OSError, ValueError) as error:
        parser.error(str(error))
    arguments.out.mkdir(parents=True, exist_ok=True)
    results = arguments.out / "results.csv"
    if not results.exists():
        results.write_text(",".join(COLUMNS) + "\n")
    for name, splits in data.items():
        add_missing_rows(results, name, splits)
    write_report(arguments.out)


if __name__ == "__main__":
    main()
