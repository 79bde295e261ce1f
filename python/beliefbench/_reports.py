"""Tables and pages of a study, closed-form sizes, the papers' claims, and comparisons."""

from __future__ import annotations

import html
import json
import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PosixPath
from typing import TYPE_CHECKING

from . import _core
from ._arguments import PathLike, Setting, path, settings_of, switch, word, words
from ._core import InputError
from ._notices import Text, progress_bar, warn
from ._study import frame_of_sheet, results_source

if TYPE_CHECKING:
    import pandas as pd


def _filters(where: object, columns: dict[str, Setting]) -> list[bytes]:
    return words("where", where) + [os.fsencode(name) + b"=" + b",".join(words(name, value))
                                    for name, value in columns.items() if value is not None]


def table(results: PathLike | pd.DataFrame, *, format: str = "text", view: str = "auto",
          columns: str | Iterable[str] | None = None, baseline: str | None = None, lower_bound: bool = False,
          pivot: str = "auto", spread: str = "mad", caption: str | None = None, label: str | None = None,
          latex_caption: str | None = None, notes: bool = True, where: str | Iterable[str] | None = None,
          **equal: Setting) -> str:
    """Summarises a results file or rows of one. `where="error_tv>1e-3"` and keywords such as `n=[2, 3]` choose rows.

    >>> rows = bb.run(construction="gray", n=[2, 3], out="results.h5")
    >>> "tabular" in bb.table(rows, format="latex", n=3)
    True
    """
    options = _core.TableOptions()
    options.view, options.pivot, options.spread = word("view", view), word("pivot", pivot), word("spread", spread)
    options.columns = [name.strip() for each in words("columns", columns) for name in each.split(b",")]
    options.baseline = None if baseline is None else word("baseline", baseline)
    options.caption = None if caption is None else word("caption", caption)
    options.label = None if label is None else word("label", label)
    options.latex_caption = None if latex_caption is None else word("latex_caption", latex_caption)
    options.notes = switch("notes", notes)
    options.lower_bound = switch("lower_bound", lower_bound)
    options.filters = _filters(where, equal)
    return Text(_core.table(results_source(results), word("format", format), options, warn))


class _Report(PosixPath):
    """A page's path, which a notebook shows as the page. A frame keeps the styles of the two apart."""

    page: str | None = None

    def _repr_html_(self) -> str | None:
        return self.page and f'<iframe srcdoc="{html.escape(self.page)}" style="width:100%;height:80vh"></iframe>'


def report(results: PathLike | pd.DataFrame, out: PathLike = "report.html", *, title: str | None = None,
           figures: PathLike | None = None, history: PathLike | None = None, where: str | Iterable[str] | None = None,
           **equal: Setting) -> Path:
    """Writes one self-contained HTML page, and returns its path, which a notebook shows as the page.

    It needs gnuplot. Rows are chosen as in `table`.

    >>> bb.report(bb.run(construction="gray", n=[2, 3], out="results.h5")).name
    'report.html'
    """
    source = results_source(results)
    usual_title = b"beliefbench" + (b": " + os.path.basename(source) if isinstance(source, bytes) else b"")
    _core.report(source, path("out", out), usual_title if title is None else word("title", title),
                 _filters(where, equal), None if figures is None else path("figures", figures),
                 None if history is None else path("history", history), warn)
    written = _Report(out)
    written.page = written.read_text("utf-8", "replace") if written.is_file() else None
    return written


def bounds(n: Setting = "2..10", k: Setting = 0) -> pd.DataFrame:
    """The size of every construction in closed form, beside the lower bounds. No network is built.

    >>> sizes = bb.bounds(n=16).set_index("name")
    >>> int(sizes.loc["gray", "parameters"])
    1114128
    """
    return frame_of_sheet(_core.bounds(b",".join(words("k", k)), b",".join(words("n", n))))


def verify(sharpness: float | None = None, progress: bool = True) -> pd.DataFrame:
    """Checks every numbered result of both papers on real networks, and returns a row for each.

    >>> int((bb.verify()["verdict"] == "failed").sum())
    0
    """
    with progress_bar(progress, "claim") as show:
        return frame_of_sheet(_core.verify(None if sharpness is None else word("sharpness", sharpness), show))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. `rows` has every figure.

    `passed` is False where the command would exit with 1, or with 3: too blind to have seen a doubling.

    >>> _ = bb.run(construction="gray", n=2, out="results.h5")
    >>> bb.compare("results.h5", "results.h5", metric="noise-free").regressions
    0
    """

    headline: str
    passed: bool
    regressions: int
    unjudged: int
    rows: pd.DataFrame
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


def compare(old: PathLike, new: PathLike, *, run: bool = False, strict: bool = False, threshold: Setting = None,
            alpha: float | None = None, filter: str | None = None, metric: str | Iterable[str] | None = None,
            args: str | Iterable[str] | None = None, max_seconds: float | None = None,
            sample_seconds: float | None = None, progress: bool = True) -> Comparison:
    """Compares two results files or files of Google Benchmark, or a history with one; with `run`, two programs.

    >>> _ = bb.run(construction="gray", n=3, out="old.h5"), bb.run(construction="gray", n=3, out="new.h5")
    >>> bb.compare("old.h5", "new.h5", metric="parameters").passed
    True
    """
    import pandas as pd

    for_programs = settings_of({"args": (shlex.split(args) or None) if isinstance(args, str) else args,
                                "max_seconds": max_seconds, "sample_seconds": sample_seconds})
    if for_programs and not switch("run", run):
        raise InputError("`args`, `max_seconds` and `sample_seconds` need `run=True`")
    criteria = settings_of({"threshold": threshold, "alpha": alpha, "filter": filter, "metric": metric})
    with progress_bar(progress, "pair") as show:
        document, text = _core.compare(path("old", old), path("new", new), switch("run", run), switch("strict", strict),
                                       {**criteria, **for_programs}, show)
    found = json.loads(document)
    for warning in found["warnings"]:
        warn(warning)
    return Comparison(found["headline"], found["passed"], found["regressions"], found["unjudged"],
                      pd.DataFrame(found["rows"]), text)
