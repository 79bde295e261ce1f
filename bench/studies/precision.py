#!/usr/bin/env python3
"""Runs or resumes the study of docs/precision.md, and writes its tables and figures."""

import math
import os
from collections import defaultdict
from pathlib import Path
from typing import Optional

from study_tools import Panel, Row, plot, run, table

NOTES = """\
Made by `bench/studies/precision.py`. Every network is built for a total variation of 1e-3. The least bits are the most
that any of the seeds needs. "none" means that no number of bits met the tolerance, and a status stands where there is
no figure. An error that is under its bound is given as at most their sum. Beside total bits is their ratio to the
lower bound, 2^k (2^n - 1) log2(1 / (4e)) at the tolerance e. It does not bind `discriminator`, which is not universal.
"""


def case_name(row: Row) -> str:
    return f"{Path(row['target']).name}, (k, n) = ({row['k']}, {row['n']})"


def least(rows: list[Row], column: str) -> Optional[int]:
    return max(row[column] for row in rows) if rows and all(row["status"] == "ok" for row in rows) else None


def least_bits(row: Row) -> float:
    return float(row["target_dimension"] * math.log2(1 / (4 * row["tolerance"])))


def least_text(rows: list[Row], column: str) -> str:
    if not rows:
        return ""
    missed = [row["status"] for row in rows if row["status"] != "ok"]
    if missed:
        return str(missed[0].replace("above-tolerance", "none"))
    dearest = max(rows, key=lambda row: row[column])
    beside = dearest["used_precision"] if column == "weight_bits" else f"{dearest[column] / least_bits(dearest):.1f}×"
    return f"{dearest[column]:,} ({beside})"


def error_text(row: Row) -> str:
    if row["error_tv"] is None:
        return str(row["status"])
    error, bound = row["error_tv"], row["error_bound"]
    return f"{error:.1e}" if error > bound else f"≤ {error + bound:.1e}"


def place(row: Row) -> tuple[str, int, float]:
    name, _, bits = row["precision"].partition(":")
    return name, int(bits or 0), row["noise"]


def show_least_bits(out: Path, rows: list[Row]) -> str:
    groups: dict[tuple[str, int], dict[str, dict[int, list[Row]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list)))
    for row in rows:
        groups[Path(row["target"]).name, row["k"]][row["construction"]][row["n"]].append(row)
    text = ""
    for column, what in (("weight_bits", "least bits a weight"), ("total_bits", "total bits")):
        panels = []
        for (target, k), group in sorted(groups.items()):
            ns = sorted({n for sizes in group.values() for n in sizes})
            lines = [[f"`{name}`", *(least_text(sizes[n], column) for n in ns)] for name, sizes in group.items()]
            text += table(f"{what.capitalize()}: {target}, k = {k}", ["n", *ns], lines)
            if len(ns) > 1:
                series = {name: [(n, bits) for n in ns if (bits := least(sizes[n], column))]
                          for name, sizes in group.items()}
                panels.append(Panel(f"{target}, k = {k}", series))
        plot(out / f"{column.replace('_', '-')}.svg", panels, "n", what, "y")
    return text


def show_errors(out: Path, rows: list[Row], setting: str, column: str, what: str) -> str:
    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=place):
        groups[case_name(row)][row["construction"]].append(row)
    text, panels = "", []
    for case, group in groups.items():
        head = [setting, *(row[setting] for row in next(iter(group.values())))]
        text += table(f"Error against {what}: {case}", head,
                      ([f"`{name}`", *map(error_text, each)] for name, each in group.items()))
        panels.append(Panel(case, {
            name: [(row[column], row["error_tv"] + row["error_bound"]) for row in each
                   if row["error_tv"] is not None and "float" not in row["precision"]]
            for name, each in group.items()}))
    plot(out / f"error-{setting}.svg", panels, what, "total variation, at most", "xy" if setting == "noise" else "y")
    return text


def main() -> None:
    jobs = min(len(os.sched_getaffinity(0)), 8)
    out, rows = run("precision", __doc__, "--jobs", str(jobs), "--max-memory", f"{256 * jobs}MiB")
    rows = [row for row in rows if row["construction"] != "tree-wide" or row["k"] > 0]
    rounded = [row for row in rows if row["precision"] not in ("exact", "minimal")]
    (out / "tables.md").write_text(
        NOTES + show_least_bits(out, [row for row in rows if row["precision"] == "minimal"]) +
        show_errors(out, rounded, "precision", "weight_bits", "bits a weight") +
        show_errors(out, [row for row in rows if row["noise"] > 0], "noise", "noise", "noise"), encoding="utf-8")


if __name__ == "__main__":
    main()
