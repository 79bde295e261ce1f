"""Scores the comparisons that experiments.py kept, and Google Benchmark's compare.py on their samples."""

import importlib
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Callable

TITLES = {"quiet": "against itself", "disturbed": "against itself, disturbed", "planted": "planted slowdown"}


@dataclass
class Outcome:
    seconds: float
    cases: int
    pairs: list[int]
    inconclusive: int
    exit_code: int
    named: set[str]
    significant: set[str]  # slower by compare.py's U test, at its default level
    past_threshold: set[str]  # those of them whose mean time also rose by more than 10%


def load_compare_py(script: Path) -> ModuleType:
    """The module in which compare.py does its statistics. Starting the script itself each time takes minutes."""
    if not script.exists():
        sys.exit(f"{script} is missing: install libbenchmark-tools and python3-scipy, or give --compare-py")
    sys.path.insert(0, str(script.parent))
    return importlib.import_module("gbench.report")


def as_google_benchmark(rows: list[dict], side: str) -> dict:
    # Only the wall time was kept, so it stands for both clocks.
    return {"benchmarks": [{"name": row["case"], "real_time": sample, "cpu_time": sample, "time_unit": "s"}
                           for row in rows for sample in row[side]]}


def read_outcome(path: Path, compare_py: ModuleType) -> Outcome:
    record = json.loads(path.read_text())
    rows = record["comparison"]["rows"]
    timed = [row for row in rows if row["metric"] == "real_time"]
    report = compare_py.get_difference_report(
        as_google_benchmark(timed, "old_samples"), as_google_benchmark(timed, "new_samples"), utest=True)
    ratios = {entry["name"]: sum(each["real_time_other"] for each in entry["measurements"])
              / sum(each["real_time"] for each in entry["measurements"])
              for entry in report if entry["utest"] and entry["utest"]["time_pvalue"] < 0.05}
    return Outcome(record["seconds"], len(timed), [len(row["new_samples"]) for row in timed],
                   sum(row["verdict"] == "inconclusive" for row in rows), record["exit_code"],
                   {row["case"] for row in rows if row["regression"]},
                   {name for name, ratio in ratios.items() if ratio > 1},
                   {name for name, ratio in ratios.items() if ratio > 1.1})


def column(outcomes: list[Outcome], slowed: set[str]) -> dict[str, str]:
    def score(named: Callable[[Outcome], set[str]]) -> str:
        if slowed:
            return f"right: {sum(named(each) == slowed for each in outcomes)}"
        return f"false alarms: {sum(bool(named(each)) for each in outcomes)}"

    return {
        "comparisons": str(len(outcomes)),
        "cases in each": str(min(each.cases for each in outcomes)),
        "`compare --run`": score(lambda each: each.named),
        "compare.py, slower with p < 0.05": score(lambda each: each.significant),
        "compare.py, and by more than 10%": score(lambda each: each.past_threshold),
        "comparisons that exit 1": str(sum(each.exit_code for each in outcomes)),
        "cases left inconclusive": f"{sum(each.inconclusive for each in outcomes)} of "
                                   f"{sum(each.cases for each in outcomes)}",
        "mean pairs of samples a case": f"{statistics.mean(count for each in outcomes for count in each.pairs):.1f}",
        "median seconds a comparison": f"{statistics.median(each.seconds for each in outcomes):.1f}",
    }


def print_table(folder: Path, script: Path) -> None:
    compare_py = load_compare_py(script)
    sizes = json.loads((folder / "sizes.json").read_text()) if (folder / "sizes.json").exists() else {}
    columns = {}
    for experiment, title in TITLES.items():
        outcomes = [read_outcome(path, compare_py) for path in sorted(folder.glob(f"{experiment}-*.json"))]
        if outcomes:
            columns[title] = column(outcomes, set(sizes) if experiment == "planted" else set())
    if not columns:
        sys.exit(f"{folder} holds no comparison yet")
    print("| | " + " | ".join(columns) + " |\n| --- |" + " ---: |" * len(columns))
    for label in next(iter(columns.values())):
        print(f"| {label} | " + " | ".join(cells[label] for cells in columns.values()) + " |")
    if sizes:
        print(f"\nMeasured on its own, the planted slowdown is {min(sizes.values()) - 1:.1%} to "
              f"{max(sizes.values()) - 1:.1%} in the {len(sizes)} cases that call the kernel.")
