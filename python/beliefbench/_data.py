"""Targets and held-out samples that are arrays or DataFrames.

Samples go to the library as CSV, so that they are read by the same rules as a user's files.
"""

from __future__ import annotations

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import PathLike, numbers_of
from ._core import InputError

if TYPE_CHECKING:
    import pandas as pd

Data = Union[PathLike, ArrayLike, "pd.DataFrame"]
DATA_SETTINGS = ("target", "test", "validation")


@dataclass
class Samples:
    csv: bytes
    has_header: bool

    def hash(self) -> str:
        return hashlib.sha256(self.csv).hexdigest()[:16]


def is_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _samples_of(name: str, table: Any) -> Samples:
    import pandas as pd

    frame = pd.DataFrame(table)
    if frame.empty or frame.columns.nlevels > 1:
        raise InputError(f"`{name}` must have at least one sample, and one row of column names")
    has_header = any(not name.isdecimal() for name in (str(column).strip() for column in frame.columns) if name)
    text = frame.to_csv(index=False, header=has_header, na_rep="NA")
    if re.search(r'^[" \t]*[#%/@]', text, re.MULTILINE):
        # An empty first column, which the reader skips, keeps a row from looking like a comment.
        text = frame.set_axis([""] * len(frame)).to_csv(header=has_header, na_rep="NA")
    return Samples(text.encode(errors="replace"), has_header)


def _holds_samples(name: str, array: NDArray[Any], prefers_samples: bool) -> bool:
    if array.ndim != 2 or (array.dtype.kind == "f" and (np.nan_to_num(array) % 1 != 0).any()):
        return False
    if array.shape[1] < 2 or any(size & (size - 1) for size in array.shape):
        return True
    is_kernel = (array >= 0).all() and (array.sum(axis=1) == 1).all()
    if is_kernel and array.dtype.kind != "f":
        raise InputError(f"`{name}` could be a kernel or samples; give a kernel as floats, and samples as a DataFrame")
    return not is_kernel and (prefers_samples or array.dtype.kind != "f")


def read_data(name: str, value: Any, prefers_samples: bool = False) -> PathLike | Samples | _core.Kernel:
    """Floats in a kernel's shape are a kernel. With `prefers_samples`, whole ones must also sum to 1 by row."""
    if isinstance(value, (str, os.PathLike)):
        return value
    if is_frame(value):
        return _samples_of(name, value)
    array = numbers_of(f"`{name}`", value)
    if name != "target" and array.ndim != 2:
        raise InputError(f"`{name}` must have a row for each sample, but its shape is {array.shape}")
    if name != "target" or _holds_samples(name, array, prefers_samples):
        return _samples_of(name, array)
    return _core.Kernel(array, array.itemsize if array.dtype.kind == "f" else 8)


def header_setting(data: list[Any]) -> dict[str, str]:
    """DataFrames are known to have a header, so the reader need not tell."""
    tables = [each for each in data
              if isinstance(each, Samples) or (not isinstance(each, _core.Kernel) and os.path.exists(each))]
    known = tables and all(isinstance(each, Samples) and each.has_header for each in tables)
    return {"header": "yes"} if known else {}


def keep_file(data: PathLike | Samples | _core.Kernel, folder: Path) -> PathLike:
    """Writes what is in memory to a file that is named by its content."""
    if not isinstance(data, (Samples, _core.Kernel)):
        return data
    if not folder.parent.is_dir():
        raise InputError(f"the folder '{folder.parent}' does not exist")
    folder.mkdir(exist_ok=True)
    file = folder / (data.hash() + (".csv" if isinstance(data, Samples) else ".h5"))
    if isinstance(data, Samples):
        # Another shard of the study may be reading it.
        written = file.with_suffix(f".{os.getpid()}")
        written.write_bytes(data.csv)
        written.replace(file)
    else:
        data.save(os.fsencode(file))
    return file
