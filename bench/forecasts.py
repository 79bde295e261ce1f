"""Holds the times that `run --dry-run` forecasts against those measured, on the cases that take over 0.1 s."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

DEEP = "gray,gray-single,sutskever-hinton,tree"
GRIDS = (
    f"--construction {DEEP} --n 16,18 --tolerance 1e-2,1e-4,1e-6",
    f"--construction {DEEP} --k 4 --n 12 --tolerance 1e-2,1e-6",
    f"--construction {DEEP} --n 12 --sharpness 6,12",
    "--construction montufar-fixed,montufar-trainable,rbm,lookup --k 0,3 --n 14,16",
    "--construction rbm-stars,tree-stars,lookup,lookup:32,lookup:64 --n 18,20,22",
    "--construction rbm-stars,tree-stars,lookup --k 6 --n 14",
    "--construction rbm-stars --target ising --n 18,20",
    "--construction tree-stars --n 18 --tolerance 1e-2,1e-4",
    "--construction shallow-stars --k 8,12 --n 8",
    "--construction tree-wide --k 4 --n 5,6",
    "--construction discriminator --target boolean --k 13,14,15 --n 1",
)
UNITS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    program = str(parser.parse_args().build / "beliefbench")
    ratios = []
    for grid in GRIDS:
        with tempfile.TemporaryDirectory() as folder:
            results = str(Path(folder) / "results.h5")
            command = [program, "run", *grid.split(), "--threads", "1", "--out", results]
            plan = subprocess.check_output([*command, "--dry-run"], text=True)
            subprocess.run(command, check=True, capture_output=True)
            rows = json.loads(subprocess.check_output([program, "export", results, "--format", "json"]))["rows"]
        times = re.findall(r" ([\d.]+) (ms|s|min|h) +[\d.]+ \wiB ", plan)
        for row, (number, unit) in zip(rows, times, strict=True):
            measured, forecast = row["build_seconds"] + row["eval_seconds"], float(number) * UNITS[unit]
            if measured > 0.1:
                ratios.append(forecast / measured)
                case = " ".join(str(row[name]) for name in ("construction", "k", "n", "tolerance", "asked_sharpness"))
                print(f"{case:48} measured {measured:6.2f} s, forecast {forecast:6.2f} s", flush=True)
    print(f"within 5 times: {sum(0.2 <= ratio <= 5 for ratio in ratios)} of {len(ratios)}")


if __name__ == "__main__":
    main()
