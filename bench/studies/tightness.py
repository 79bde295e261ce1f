#!/usr/bin/env python3
"""Runs or resumes the tightness study of docs/tightness.md: the least sizes at which no hard target is found.

BELIEFBENCH_PROGRAM names a program to use instead of building one.
"""

import argparse
import hashlib
import json
import math
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Optional

from study_tools import ROOT, Row, find_program, table

TOLERANCE = 1e-3
RESTARTS = 512
# Enough to pass over a size on the way up. The size below the answer gets RESTARTS.
QUICK_RESTARTS = 32
# The cost of a shallow fit doubles with each unit.
LARGEST_SIZE = 8
# Up to this k + n, a search is cheap enough to look for a harder target where a hard one is known.
SMALL_BITS = 4


class Family(NamedTuple):
    name: str
    title: str
    measure: str
    smallest: int
    lower_bound: str
    constructions: tuple[str, ...]  # The rows of `bounds` whose networks are of this family.


FAMILIES = (
    Family("shallow", "Hidden units of a shallow network", "hidden_units", 0, "shallow-trainable",
           ("montufar-trainable", "montufar-fixed", "shallow-stars")),
    # The inputs' biases do not change an RBM's kernel, which leaves as many parameters as a shallow network has.
    Family("rbm", "Hidden units of an RBM", "hidden_units", 0, "shallow-trainable",
           ("rbm", "rbm-stars", "conditional-rbm")),
    Family("dbn", "Layers of a DBN", "layers", 2, "narrow-depth", ("gray", "tree-stars")),
)


class Miss(NamedTuple):
    """A target that no fit of this size brought within the tolerance."""
    size: int
    target: Path
    figures: Row


def miss_or_none(size: int, target: Path, figures: Row) -> Optional[Miss]:
    return Miss(size, target, figures) if figures["error_tv"] + figures["error_bound"] > TOLERANCE else None


@dataclass
class Ladder:
    """The sizes of one family at one (k, n). Each command's output is kept in `work`, and read from there again."""
    program: str
    work: Path
    family: Family
    k: int
    n: int
    hard_targets: list[Path] = field(init=False)

    def __post_init__(self) -> None:
        parity = self.work / f"parity-k{self.k}-n{self.n}.h5"
        self.ask("target", "--target", "parity", "--out", parity)
        self.hard_targets = [parity]

    def ask(self, command: str, *flags: object) -> str:
        words = list(map(str, [self.program, command, "--k", self.k, "--n", self.n, "--format", "json", *flags]))
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
        return done.stdout

    def name(self, size: int) -> str:
        return f"{self.family.name}{size}-k{self.k}-n{self.n}"

    def run(self, record: str, command: str, size: int, restarts: int, *flags: object) -> Row:
        path = self.work / f"{record}.json"
        if not path.exists():
            print(record, file=sys.stderr)
            path.with_suffix(".part").write_text(self.ask(
                command, "--architecture", f"{self.family.name}:{size}", "--restarts", restarts,
                "--tolerance", TOLERANCE, "--max-seconds", 1e6, *flags))
            path.with_suffix(".part").replace(path)
        return json.loads(path.read_text())

    def refit(self, size: int, target: Path, restarts: int) -> Optional[Miss]:
        figures = self.run(f"{self.name(size)}-on-{target.stem}-{restarts}", "fit", size, restarts,
                           "--target", target, "--out", self.work / "network.h5")
        return miss_or_none(size, target, figures)

    def search(self, size: int) -> Optional[Miss]:
        target = self.work / f"{self.name(size)}.h5"
        miss = miss_or_none(size, target, self.run(target.stem, "hardest", size, RESTARTS, "--out", target))
        if miss and target not in self.hard_targets:
            self.hard_targets.append(target)
        return miss

    def retry(self, size: int) -> Optional[Miss]:
        return next(filter(None, (self.refit(size, target, RESTARTS) for target in reversed(self.hard_targets))), None)

    def any_miss(self, size: int) -> Optional[Miss]:
        if self.k + self.n <= SMALL_BITS:
            return self.search(size) or self.retry(size)
        return self.retry(size) or self.search(size)

    def largest_miss(self, first: int, last: int) -> Optional[Miss]:
        """Climbs from `first` to a size with no hard target, or past `last`, and gives the miss just below."""
        size = first
        while size <= last and (self.refit(size, self.hard_targets[-1], QUICK_RESTARTS) or self.any_miss(size)):
            size += 1
        miss = next(filter(None, map(self.any_miss, range(size - 1, first - 1, -1))), None)
        # That search may have found a target that the next size has not met.
        if miss and miss.size < last and self.any_miss(miss.size + 1):
            return self.largest_miss(miss.size + 1, last)
        return miss


def study_line(ladder: Ladder, out: Path) -> list[object]:
    family = ladder.family
    bounds = {row["name"]: row for row in json.loads(ladder.ask("bounds"))["rows"]}
    lower = max(bounds[family.lower_bound][family.measure], family.smallest)
    best = min((bounds[name] for name in family.constructions
                if name in bounds and bounds[name]["kind"] in ("exact", "quoted")), key=lambda row: row[family.measure])
    proven = best[family.measure]
    first, last = max(lower - 1, family.smallest), min(proven, LARGEST_SIZE)
    miss = ladder.largest_miss(first, last)

    fewest = f"**{miss.size + 1 if miss else first}**"
    if miss and miss.size == last:
        fewest = f"the fitter fails at {proven}" if last == proven else f"> {last}"
    elif not miss and first < lower:
        fewest = "the search fails below the bound"
    evidence = ["-"] * 3
    if miss:
        name = ladder.name(miss.size)
        shutil.copyfile(miss.target, out / f"{name}.h5")
        evidence = [f"[{family.name}:{miss.size}](../results/tightness/{name}.h5)",
                    f"{miss.figures['error_kl'] / math.log(2):.3g}", f"{miss.figures['error_tv']:.2g}"]
    return [ladder.k, ladder.n, lower, fewest, f"{proven} (`{best['name']}`)", *evidence]


def publish(out: Path, tables: str) -> None:
    for old in (ROOT / "results/tightness").glob("*.h5"):
        old.unlink()
    for target in out.glob("*.h5"):
        shutil.copy(target, ROOT / "results/tightness")
    page = ROOT / "docs/tightness.md"
    page.write_text(re.sub(r"(?s)(?<=<!-- tables -->\n).*(?=<!-- end of tables -->)", lambda _: tables + "\n",
                           page.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=ROOT / "build/studies/tightness",
                        help="the folder for tables.md and the hardest targets (default: %(default)s)")
    parser.add_argument("--bits", type=int, choices=range(2, 6), default=5, help="the largest k + n (default: 5)")
    parser.add_argument("--publish", action="store_true", help="also update docs/tightness.md and results/tightness")
    options = parser.parse_args()
    program = find_program()
    # Another build may fit differently, so it starts afresh.
    work = options.out / hashlib.sha256(Path(shutil.which(program) or program).read_bytes()).hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    for old in options.out.glob("*-k[0-9]-n[0-9].h5"):
        old.unlink()

    shapes = [(k, n) for k in range(options.bits) for n in range(1, options.bits - k + 1) if k + n > 1]
    head = ["k", "n", "lower bound", "no hard target", "best construction", "hard for", "KL, bits", "TV"]
    tables = "".join(
        table(family.title, head, [study_line(Ladder(program, work, family, k, n), options.out) for k, n in shapes])
        for family in FAMILIES)
    (options.out / "tables.md").write_text(tables)
    if options.publish:
        publish(options.out, tables)
    print(tables, end="")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode if failure.returncode > 0 else 128 - failure.returncode)
    except OSError as error:
        print(f"tightness.py: {error}", file=sys.stderr)
        sys.exit(2)
