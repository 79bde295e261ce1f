#!/usr/bin/python3
"""Writes a history of 1,000 timings over 1,000 commits, and times its commands and its page in Chromium."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

SERIES = COMMITS = 1000


def write_history(path: Path) -> np.ndarray:
    """3% noise; 2% of the series step up, 2% step down and 1% creep. Returns the last commit's seconds."""
    random = np.random.default_rng(1)
    values = 10 ** random.uniform(-8, 0, SERIES) * np.exp(0.03 * random.normal(size=(COMMITS, SERIES)))
    for series in range(0, SERIES, 50):
        values[random.integers(10, COMMITS - 10):, series] *= random.uniform(1.15, 2)
        values[random.integers(10, COMMITS - 10):, series + 1] /= random.uniform(1.15, 2)
    values[:, 2::100] *= np.linspace(1, 1.3, COMMITS)[:, None]
    names = [f"suite/case:{series}" for series in range(SERIES)]
    groups: dict[str, dict] = {
        "entries": {"commit": [hashlib.sha1(bytes(commit)).hexdigest() for commit in range(COMMITS)],
                    "machine": ["box"] * COMMITS, "time": 1_600_000_000 + 86_400 * np.arange(COMMITS),
                    "source": [""] * COMMITS, "toolchain": [""] * COMMITS},
        "series": {"case_id": names, "case": names, "metric": ["real_time"] * SERIES, "kind": ["time"] * SERIES},
        "values": {"entry": np.repeat(np.arange(COMMITS), SERIES), "series": np.tile(np.arange(SERIES), COMMITS),
                   "value": values.ravel(), "bound": np.zeros(values.size), "text": [""] * values.size}}
    with h5py.File(path, "w") as file:
        file.attrs.update(format="beliefbench-history", format_version=1)
        for group, columns in groups.items():
            for name, cells in columns.items():
                file[f"{group}/{name}"] = cells
    return values[-1]


def timed(label: str, command: list) -> None:
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{label} failed")
    print(f"{label}: {time.monotonic() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB")


def open_in_chromium(label: str, address: str, picture: Path) -> None:
    with tempfile.TemporaryDirectory() as profile:
        timed(label, ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                      "--disable-background-networking", "--disable-component-update", f"--user-data-dir={profile}",
                      *(["--no-sandbox"] if os.geteuid() == 0 else []), "--window-size=1400,1000",
                      f"--screenshot={picture}", address])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the history, its page and a screenshot go")
    parser.add_argument("--program", default="build/beliefbench")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    history, new, page = folder / "history.h5", folder / "new.json", folder / "history.html"
    rows = [{"name": f"suite/case:{series}", "real_time": seconds, "time_unit": "s"}
            for series, seconds in enumerate(write_history(history))]
    new.write_text(json.dumps({"context": {"host_name": "box"}, "benchmarks": rows}))
    timed("compare", [options.program, "compare", history, new])
    timed("history report", [options.program, "history", "report", history, "--out", page,
                             "--commit-url", "https://example.org/commit/{}"])
    timed("history add", [options.program, "history", "add", history, new, "--commit", "new"])
    print(f"history: {history.stat().st_size / 1e6:.1f} MB; page: {page.stat().st_size / 1e6:.1f} MB")
    if shutil.which("chromium"):
        open_in_chromium("Chromium, from its start to a screenshot of nothing", "about:blank", folder / "page.png")
        open_in_chromium("Chromium, from its start to a screenshot of the page", page.as_uri(), folder / "page.png")


if __name__ == "__main__":
    main()
