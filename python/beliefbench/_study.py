"""Studies, and their rows as DataFrames."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import PathLike, path, settings_of, switch, wrong_type
from ._construction import Function, adapted, name_of, send_to_workers
from ._core import InputError
from ._data import DATA_SETTINGS, header_setting, is_table, keep_file, read_data
from ._notices import progress_bar, warn

if TYPE_CHECKING:
    import pandas as pd

# Built-in constructions are measured by the program, so that the command line and Python resume each other's studies.
_PROGRAM = Path(_core.__file__).with_name("beliefbench")
# Starts the names of the columns on a row's run.
_RUNS = "runs/"


def frame_of_sheet(sheet: str) -> pd.DataFrame:
    import pandas as pd

    parsed = json.loads(sheet)
    frame = pd.DataFrame(parsed["rows"], columns=[*parsed["columns"], "notes"], dtype=object)
    infinite = ("Infinity", "-Infinity")
    # Counts of any size stay exact, as Python's integers.
    for name in parsed["columns"]:
        if not any(isinstance(value, int) and abs(value) > 2**53 for value in frame[name]):
            frame[name] = pd.Series([float(cell) if cell in infinite else cell for cell in frame[name]])
    frame.attrs["notes"] = parsed["notes"]
    return frame


def _frame_of_results(results: dict[str, Any], runs: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    # Each row has its run's columns, so it is whole wherever pandas takes it.
    frame = pd.DataFrame(results).join(pd.DataFrame(runs).add_prefix(_RUNS), on="run")
    frame.attrs["runs"] = {name: np.asarray(values).tolist() for name, values in runs.items()}
    return frame


def _columns_of(frame: pd.DataFrame) -> dict[str, Any]:
    """As integers, floats or texts, whatever nullable or categorical types they had."""
    def plain(values: pd.Series) -> Any:
        cells = [None if is_missing else cell for cell, is_missing in zip(values.tolist(), values.isna())]
        if all(isinstance(cell, (int, np.integer)) for cell in cells):
            return np.array(cells, np.int64)
        if all(cell is None or isinstance(cell, (int, float, np.number)) for cell in cells):
            return np.array(cells, np.float64)
        return ["" if cell is None else str(cell) for cell in cells]

    return {str(name): plain(values) for name, values in frame.items() if values.notna().any()}


def results_source(results: object) -> bytes | tuple[dict[str, Any], dict[str, Any]]:
    """A file's path, or the tables of rows and of runs in a DataFrame that came from any number of files."""
    import pandas as pd

    if not isinstance(results, pd.DataFrame):
        return path("results", results)
    if results.empty or "construction" not in results:
        raise InputError("`results` must be a path, or at least one row from `run` or `read_results`")
    rows = results.reset_index(drop=True)
    runs = rows.filter(regex=f"^{_RUNS}")
    rows = rows.drop(columns=runs.columns)
    runs = runs.rename(columns=lambda name: name.removeprefix(_RUNS))
    if "time" in runs:
        # Files number their runs alike, so these are numbered afresh, oldest first.
        _, firsts, rows["run"] = np.unique(runs["time"].astype(str), return_index=True, return_inverse=True)
        runs = runs.iloc[firsts]
    return _columns_of(rows), _columns_of(runs)


def read_results(file: PathLike, newest: bool = False) -> pd.DataFrame:
    """Every row of a results file; with `newest`, only those that tables use. What was not measured is -1, NaN or "".

    Columns such as "runs/time" and "runs/cpu" describe each row's run. `attrs["runs"]` has every run of the file.

    >>> _ = bb.run(construction="gray", n=[2, 3], out="results.h5")
    >>> bb.read_results("results.h5")["status"].tolist()
    ['ok', 'ok']
    """
    return _frame_of_results(*_core.read_results(path("file", file), switch("newest", newest), warn))


def _targets_in(value: Any) -> list[Any]:
    """A collection of names, paths, arrays or DataFrames is several targets. Nested lists of numbers are one."""
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind not in "UO"
    if is_numeric or is_table(value) or isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [value]
    items = list(value)
    is_several = all(isinstance(each, (str, os.PathLike, np.ndarray)) or is_table(each) for each in items)
    return items if is_several else [items]


def _keep_data(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Saves arrays and DataFrames in the folder, so that the rows name files that can be read again."""
    data = {name: [read_data(name, each) for each in (_targets_in(value) if name == "target" else [value])]
            for name, value in settings.items() if name in DATA_SETTINGS and value is not None}
    files = {name: [keep_file(each, folder) for each in values] for name, values in data.items()}
    return {**header_setting([each for values in data.values() for each in values]), **settings, **files}


def run(study: PathLike | None = None, *, construction: str | Function | Iterable[str | Function] | None = None,
        dry_run: bool = False, progress: bool = True, **settings: Any) -> pd.DataFrame:
    """Measures every combination of the settings, or of a study file's, and returns the study's rows.

    Rows that the file `out` has already are not measured again, so the same call goes on after Ctrl-C. A construction
    is a name, or a function of a target and BuildOptions. A function is measured by every call, unless it has a
    `content_hash` to say that it is unchanged. `dry_run` lists the cases with their forecasts instead.

    >>> def coin(p, options):
    ...     return bb.Network([(None, np.zeros(int(np.log2(p.size))))])
    >>> rows = bb.run(construction=["gray", coin], n=range(2, 4), out="results.h5")
    >>> rows.groupby("construction")["status"].first().to_dict()
    {'coin': 'above-tolerance', 'gray': 'ok'}
    """
    listed: list[Any] = [construction]
    if isinstance(construction, Iterable) and not isinstance(construction, str):
        listed = list(construction)
    if construction is not None:
        for each in listed:
            if not isinstance(each, str) and not callable(each):
                raise wrong_type("construction", "a name, a function or a list of them", each)
        settings["construction"] = [each if isinstance(each, str) else name_of(each) for each in listed]
    file = None if study is None else path("study", study)

    with tempfile.TemporaryDirectory() as folder:
        out = Path(os.fsdecode(path("out", settings.get("out") or "results.h5")))
        inputs = Path(folder, "dry run") if switch("dry_run", dry_run) else Path(f"{out}.inputs")
        words = settings_of(_keep_data(settings, inputs))
        command_line = [b"beliefbench", b"run", *([file] if file else [])]
        for name, items in words.items():
            command_line += [b"--" + os.fsencode(name), b",".join(items)]
        functions, workers = [], {}
        for function in {id(each): each for each in listed if callable(each)}.values():
            content_hash, workers[name_of(function)] = send_to_workers(function, Path(folder))
            functions.append((name_of(function), content_hash, adapted(function)))
        request = _core.Study(words, file, os.fsencode(_PROGRAM), functions, workers, command_line)
        if dry_run:
            return frame_of_sheet(request.plan(warn))
        with progress_bar(progress, "row") as show:
            rows = _frame_of_results(*request.run(warn, show))
    failed = rows[rows["status"] == "failed"]
    if len(failed) > 0:
        warn(f"{len(failed)} of {len(rows)} rows failed; the first is {failed['construction'].iloc[0]}: "
             f"{failed['message'].iloc[0]}")
    return rows
