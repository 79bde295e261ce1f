"""Targets and held-out samples that are arrays, DataFrames or counts by pattern."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from collections.abc import Mapping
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

Data = Union[PathLike, ArrayLike, "pd.DataFrame", Mapping[Any, float]]
DATA_SETTINGS = ("target", "test", "validation")


@dataclass
class Samples:
    frame: pd.DataFrame

    @property
    def has_header(self) -> bool:
        return any(_is_name(name) for name in self.frame.columns)

    def columns(self) -> list[tuple[bytes, list[bytes], NDArray[np.int32]]]:
        """Each one's name, its distinct values, and for each row the index of one, or -1."""
        def text(value: object) -> bytes:
            return str(value).encode(errors="replace")

        has_header = self.has_header
        factors = ((name, *column.factorize()) for name, column in self.frame.items())
        return [(text(name) if has_header else b"", [text(value) for value in values], rows.astype(np.int32))
                for name, rows, values in factors]

    def csv(self) -> bytes:
        text = self.frame.to_csv(index=False, header=self.has_header, na_rep="NA")
        if re.search(r'^[" \t]*[#%/@{]', text, re.MULTILINE):
            # An empty first column, which the reader skips, keeps a row from looking like a comment or like JSON.
            text = self.frame.set_axis([""] * len(self.frame)).to_csv(header=self.has_header, na_rep="NA")
        # In a file, the point of 1.125 could stand between thousands.
        return re.sub(r"(?<=[,\n])\d{1,3}\.\d{3}(?=[,\n])", r"\g<0>0", text).encode(errors="replace")


def _is_name(label: object) -> bool:
    """Not one of the numbers that pandas gives to columns without names."""
    return label is not None and str(label).strip() != "" and not str(label).strip().isdecimal()


def _is_pandas(value: object, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def is_table(value: object) -> bool:
    """Whether it is one target, although it can be iterated over."""
    is_numeric_series = _is_pandas(value, "Series") and np.asarray(value).dtype.kind not in "UO"
    return _is_pandas(value, "DataFrame") or is_numeric_series or isinstance(value, Mapping)


def _samples_of(name: str, table: Any) -> Samples:
    import pandas as pd

    frame = pd.DataFrame(table)
    if frame.empty or frame.columns.nlevels > 1:
        raise InputError(f"`{name}` must have at least one sample, and one row of column names")
    return Samples(frame)


def _counts_by_pattern(name: str, counts: pd.Series) -> Samples:
    patterns = counts.index.to_frame(index=False)
    patterns.columns = [label if _is_name(label) else "" for label in counts.index.names]
    patterns.insert(patterns.shape[1], "count", counts.array, allow_duplicates=True)
    return _samples_of(name, patterns)


def _holds_samples(name: str, array: NDArray[Any], prefers_samples: bool) -> bool:
    if array.ndim != 2 or (array.dtype.kind == "f" and (np.nan_to_num(array) % 1 != 0).any()):
        return False
    if array.shape[1] < 2 or any(size & (size - 1) for size in array.shape):
        return True
    is_kernel = (array >= 0).all() and (array.sum(axis=1) == 1).all()
    if is_kernel and array.dtype.kind != "f":
        raise InputError(f"`{name}` could be a kernel or samples; give a kernel as floats, and samples as a DataFrame")
    # Images, such as 1,024 of 8 by 8, often have a kernel's shape.
    is_wide_bits = len(array) > 1 and array.shape[1] >= 32 and (array.min(), array.max()) == (0, 1)
    return not is_kernel and (prefers_samples or is_wide_bits or array.dtype.kind != "f")


def read_data(name: str, value: Any, prefers_samples: bool = False) -> PathLike | Samples | _core.Kernel:
    """Floats in a kernel's shape are a kernel. With `prefers_samples`, whole ones must also sum to 1 by row."""
    if isinstance(value, (str, os.PathLike)):
        return value
    if _is_pandas(value, "DataFrame"):
        return _samples_of(name, value)
    if isinstance(value, Mapping) or _is_pandas(value, "Series"):
        import pandas as pd

        value = pd.Series(dict(value), dtype=None if value else float) if isinstance(value, Mapping) else value
        # An index that only numbers the entries names no patterns; with two entries both readings agree.
        if len(value) <= 2 or not value.index.equals(pd.RangeIndex(len(value))):
            return _counts_by_pattern(name, value)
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
    """Writes what is in memory to a file that is named by its content, for a study's rows to name."""
    if not isinstance(data, (Samples, _core.Kernel)):
        return data
    if not folder.parent.is_dir():
        raise InputError(f"the folder '{folder.parent}' does not exist")
    folder.mkdir(exist_ok=True)
    if isinstance(data, _core.Kernel):
        file = folder / f"{data.hash()}.h5"
        data.save(os.fsencode(file))
        return file
    text = data.csv()
    file = folder / f"{hashlib.sha256(text).hexdigest()[:16]}.csv"
    # Another shard of the study may be reading it.
    written = file.with_suffix(f".{os.getpid()}")
    written.write_bytes(text)
    return written.replace(file)
