"""What the studies' scripts share. BELIEFBENCH_PROGRAM names a program to use instead of building."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, Mapping, NamedTuple, Optional, Sequence

ROOT = Path(os.path.relpath(Path(__file__).resolve().parents[2]))
COLOURS = ("#0072b2", "#56b4e9", "#009e73", "#7fc97f", "#999933", "#cc79a7", "#e69f00", "#a6761d", "#882255",
           "#000000", "#d55e00", "#888888")

Row = dict[str, Any]


class Panel(NamedTuple):
    title: str
    series: Mapping[str, Sequence[tuple[float, float]]]


def find_program() -> str:
    if program := os.environ.get("BELIEFBENCH_PROGRAM"):
        return program
    subprocess.run([ROOT / "scripts/build.sh"], stdout=sys.stderr, check=True)
    return str(ROOT / "build/beliefbench")


def run(name: str, description: Optional[str], *flags: str) -> tuple[Path, list[Row]]:
    """Runs or resumes bench/studies/NAME.toml, and gives the output folder and the rows."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "build/studies" / name)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    program = find_program()
    results = out / "results.h5"
    subprocess.run([program, "run", ROOT / f"bench/studies/{name}.toml", "--out", results, *flags], check=True,
                   stdout=subprocess.DEVNULL)
    rows = json.loads(subprocess.check_output([program, "export", results, "--format", "json"]))["rows"]
    # A file that was resumed by another build has both builds' rows.
    return out, list({row["case_id"]: row for row in sorted(rows, key=lambda row: row["run"])}.values())


def table(title: str, head: Sequence[object], lines: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(head) - 1)]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in (head, rule, *lines))


def plot(path: Path, panels: Sequence[Panel], x: str, y: str, logarithmic: str) -> None:
    """A series has the same colour in each panel."""
    names = list(dict.fromkeys(name for panel in panels for name in panel.series))
    script = [f"set terminal svg size 760,{340 * len(panels)} font 'sans,12' noenhanced background 'white'",
              f"set multiplot layout {len(panels)},1", "set key outside", "set grid", f"set xlabel '{x}'",
              f"set ylabel '{y}'", "set format y '%g'", *(f"set logscale {axis}" for axis in logarithmic)]
    for panel in panels:
        shown = {name: points for name, points in panel.series.items() if points}
        script += [f"set title '{panel.title}'", "plot " + ", ".join(
            f"'-' with {'linespoints' if len(points) > 1 else 'points'} pointtype {names.index(name) + 1} "
            f"linecolor '{COLOURS[names.index(name) % len(COLOURS)]}' title '{name}'"
            for name, points in shown.items())]
        for points in shown.values():
            script += [*(f"{across} {up}" for across, up in sorted(points)), "e"]
    path.write_bytes(subprocess.check_output(["gnuplot"], input="\n".join(script).encode()))
