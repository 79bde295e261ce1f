#!/usr/bin/env python3
"""Runs or resumes the tightness study of docs/tightness.md, and sets the sizes that sufficed beside the bounds.

BELIEFBENCH_PROGRAM names a program to use instead of building one.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterable, NamedTuple, Optional

from study_tools import ROOT, Row, find_program

COLUMNS = "case_id,construction,k,n,target,seed,tolerance,status,message,error_tv,commit,cpu,simd_target"
NOTES = """\
A figure under "fitted" is the least size at which a fit came within the tolerance in total variation, as the exact
evaluator measured it. For the random kernels it is the least, the median and the most over their seeds. A success is a
witness for that kernel. **A failed fit is evidence, not proof**: a smaller network may exist that the search missed.
"> M" means that no fit up to size M succeeded. At (k, n) = (1, 2), parity is the counterexample to Theorem 8.
"""


class Problem(NamedTuple):
    family: str
    k: int
    n: int
    target: str
    seed: Optional[int]  # None for parity, whose seeds only add restarts.


class Outcome(NamedTuple):
    least_size: Optional[int]  # None if no fit succeeded.
    largest_tried: int
    error: float  # At the least size, or else the best of all.
    best_error_below: Optional[float]  # Among smaller networks.

    def order(self) -> float:
        return float("inf") if self.least_size is None else self.least_size

    def text(self) -> str:
        return f"> {self.largest_tried}" if self.least_size is None else str(self.least_size)


def rows_from(program: str, *arguments: str) -> list[Row]:
    done = subprocess.run([program, *arguments, "--format", "json"], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)["rows"]


def outcome_of(fits: list[tuple[int, Row]]) -> Outcome:
    least = min((size for size, row in fits if row["status"] == "ok"), default=None)
    error = min(row["error_tv"] for size, row in fits if least in (None, size))
    below = min((row["error_tv"] for size, row in fits if least is not None and size < least), default=None)
    return Outcome(least, max(size for size, _ in fits), error, below)


def outcomes_of(rows: list[Row]) -> dict[Problem, Outcome]:
    fits = defaultdict(list)
    # A case that a later build measured again counts once.
    for row in {row["case_id"]: row for row in rows}.values():
        if row["error_tv"] is None:
            sys.exit(f"{row['construction']} at k = {row['k']}, n = {row['n']} is {row['status']}: {row['message']}")
        family, size = row["construction"].split(":")[:2]
        seed = None if row["target"] == "parity" else row["seed"]
        fits[Problem(family, row["k"], row["n"], row["target"], seed)].append((int(size), row))
    return {problem: outcome_of(each) for problem, each in fits.items()}


def fitted_cells(outcomes: dict[Problem, Outcome], family: str, k: int, n: int) -> list[str]:
    here = {problem: outcome for problem, outcome in outcomes.items() if problem[:3] == (family, k, n)}
    random = sorted((outcome for problem, outcome in here.items() if problem.target != "parity"), key=Outcome.order)
    median = random[len(random) // 2]
    parity = here[Problem(family, k, n, "parity", None)]
    remark = f" (best error {parity.error:.2g})" if parity.least_size is None else ""
    return [f"{random[0].text()}, {median.text()}, {random[-1].text()}", parity.text() + remark]


def markdown(title: str, headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---:"] * len(headings), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def comparison(program: str, outcomes: dict[Problem, Outcome], family: str, title: str, measure: str,
               bound_names: dict[str, str]) -> str:
    rows = []
    for k, n in sorted({(problem.k, problem.n) for problem in outcomes if problem.family == family}):
        bounds = {row["name"]: row[measure] for row in rows_from(program, "bounds", "--k", str(k), "--n", str(n))}
        known = [str(bounds.get(name, "-")) for name in bound_names.values()]
        rows.append([str(k), str(n), *fitted_cells(outcomes, family, k, n), *known])
    return markdown(title, ["k", "n", "fitted: random", "fitted: parity", *bound_names], rows)


def write_outcomes(path: Path, outcomes: dict[Problem, Outcome]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Problem._fields + Outcome._fields)
        for problem, outcome in outcomes.items():
            writer.writerow([*problem, *(f"{value:.3g}" if isinstance(value, float) else value for value in outcome)])


def describe_run(rows: list[Row]) -> str:
    run = rows[-1]
    fits = len({row["case_id"] for row in rows})
    return (f"Made by `bench/studies/tightness.py` from {fits} fits to a tolerance of {run['tolerance']}, at commit "
            f"{run['commit'][:12] or 'unknown'} on {run['cpu']} ({run['simd_target']}).\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "build/studies/tightness",
                        help="the folder for results.h5, tables.md and least-sizes.csv (default: %(default)s)")
    parser.add_argument("--study", type=Path, default=ROOT / "bench/studies/tightness.toml",
                        help="a study file of the same form (default: %(default)s)")
    options = parser.parse_args()
    program = find_program()
    options.out.mkdir(parents=True, exist_ok=True)
    results = str(options.out / "results.h5")
    subprocess.run([program, "run", options.study, "--out", results], stdout=subprocess.DEVNULL, check=True)

    rows = rows_from(program, "export", results, "--columns", COLUMNS)
    outcomes = outcomes_of(rows)
    text = "\n".join([
        describe_run(rows),
        NOTES,
        comparison(program, outcomes, "shallow", "Hidden units of a shallow network", "hidden_units",
                   {"Proposition 5": "shallow-trainable", "Theorem 8": "montufar-trainable",
                    "Proposition 5, fixed outputs": "shallow-fixed", "Theorem 6": "montufar-fixed"}),
        comparison(program, outcomes, "dbn", "Layers of a DBN", "layers",
                   {"counting bound": "narrow-depth", "`gray`": "gray"}),
    ])
    (options.out / "tables.md").write_text(text)
    write_outcomes(options.out / "least-sizes.csv", outcomes)
    print(text, end="")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode if failure.returncode > 0 else 128 - failure.returncode)
    except OSError as error:
        print(f"tightness.py: {error}", file=sys.stderr)
        sys.exit(2)
