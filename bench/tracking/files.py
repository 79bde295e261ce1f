#!/usr/bin/python3
"""Measures how `compare` does on successive runs of one unchanged Google Benchmark program.

Each run is compared with the next, both ways round, and again with one case's times doubled. A series is a CSV file
such as tests/data/timings-busy.csv, or a folder of JSON files whose names are in the order of the runs.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def read_series(path: Path) -> list[list[dict]]:
    if path.is_dir():
        return [[row for row in json.loads(file.read_text())["benchmarks"] if row["run_type"] == "iteration"]
                for file in sorted(path.glob("*.json"))]
    runs = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines()):
        runs[row["file"]].append({"name": row["case"], "repetition_index": int(row["repetition"]),
                                  "real_time": float(row["real_time"]), "cpu_time": float(row["cpu_time"])})
    return list(runs.values())


def compare(program: Path, old: list[dict], new: list[dict], repetitions: int, doubled: str = "") -> dict:
    with tempfile.TemporaryDirectory() as folder:
        for name, rows, factor in (("old", old, 1), ("new", new, 2)):
            kept = [{**row, **{clock: factor * row[clock] for clock in ("real_time", "cpu_time")
                               if row["name"] == doubled}}
                    for row in rows if row["repetition_index"] < repetitions]
            Path(folder, name).write_text(json.dumps({"benchmarks": kept}))
        return json.loads(subprocess.run([program.resolve(), "compare", "old", "new", "--format", "json"], cwd=folder,
                                         capture_output=True).stdout)


def measure(program: Path, runs: list[list[dict]], repetitions: int) -> Counter:
    names = list(dict.fromkeys(row["name"] for row in runs[0]))
    tally: Counter = Counter()
    for index, (old, new) in enumerate([*zip(runs, runs[1:]), *zip(runs[1:], runs)]):
        plain = compare(program, old, new, repetitions)
        case = names[index % len(names)]
        rows = compare(program, old, new, repetitions, case)["rows"]
        tally.update(pairs=1, alarms=int(plain["regressions"] > 0), blind=int(plain.get("blind", False)),
                     growth=int(any(row["metric"].startswith("growth") for row in plain["rows"])),
                     found=int(any(row["case"] == case and row["regression"] for row in rows)))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", type=Path, nargs="*", default=sorted(ROOT.glob("tests/data/timings-*.csv")))
    parser.add_argument("--program", type=Path, default=ROOT / "build/beliefbench")
    parser.add_argument("--repetitions", type=int, nargs="+", default=[1, 3], help="how many of each case to keep")
    options = parser.parse_args()
    print("| series | repetitions | comparisons | false alarms | of growth | blind | doubled case found |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for path in options.series:
        for repetitions in options.repetitions:
            tally = measure(options.program, read_series(path), repetitions)
            print(f"| {path.stem} | {repetitions} | {tally['pairs']} | {tally['alarms']} | {tally['growth']} | "
                  f"{tally['blind']} | {tally['found'] / tally['pairs']:.0%} |", flush=True)


if __name__ == "__main__":
    main()
