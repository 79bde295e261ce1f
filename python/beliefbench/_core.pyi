from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Reals = NDArray[np.float64]
_Layer = tuple[_Reals, _Reals, NDArray[np.int32] | None]
_Settings = Mapping[str, Sequence[bytes]]
_Functions = Sequence[tuple[str, str, Callable[..., "Network | tuple[bool, str]"]]]
_Warn = Callable[[str], None]
_Progress = Callable[[int, int | None, str], None]
_Results = tuple[dict[str, Any], dict[str, Any]]

version: str
max_exponent: int


class InputError(ValueError):
    ...


class Unsupported(InputError):
    ...


class TooLarge(InputError):
    ...


class SystemFailure(OSError):
    ...


class Network:
    k: int
    n: int
    depth: int

    def __init__(self, k: int, n: int, rbm: tuple[_Reals, _Reals, _Reals] | None, widths: Sequence[int],
                 layers: Sequence[_Layer], columns: Sequence[Any], /) -> None: ...

    def columns(self) -> list[Any]: ...

    def parameters(self) -> int: ...
    def widths(self) -> list[int]: ...
    def layer(self, index: int, /) -> _Layer: ...
    def rbm(self) -> tuple[_Reals, _Reals, _Reals] | None: ...
    def describe(self) -> str: ...
    def show(self, format: bytes, layers: Sequence[int], /) -> str: ...

    def draw(self, count: int, seed: int, hidden: bool, max_memory: bytes,
             /) -> tuple[list[str], NDArray[np.int64]]: ...


class Kernel:
    def __init__(self, values: NDArray[Any], item_bytes: int, /) -> None: ...
    def hash(self) -> str: ...
    def save(self, path: bytes, /) -> None: ...


class Study:
    def __init__(self, settings: _Settings, file: bytes | None, worker: bytes, functions: _Functions,
                 own_workers: _Settings, command_line: Sequence[bytes], /) -> None: ...

    def run(self, warn: _Warn, progress: _Progress, /) -> _Results: ...
    def plan(self, warn: _Warn, /) -> str: ...


class TableOptions:
    view: bytes
    filters: Sequence[bytes]
    columns: Sequence[bytes]
    baseline: bytes | None
    lower_bound: bool
    pivot: bytes
    spread: bytes
    caption: bytes | None
    label: bytes | None
    latex_caption: bytes | None
    notes: bool


def load(path: bytes, /) -> Network: ...


def save(network: Network, path: bytes, /) -> None: ...


def run_task(task: str, settings: _Settings, target: Kernel | None, samples: dict[str, list[Any]],
             network: Network | None, functions: _Functions, warn: _Warn, progress: _Progress,
             /) -> tuple[dict[str, Any], list[str], Any, Any, _Reals]: ...


def serve(functions: _Functions, /) -> None: ...


def read_results(path: bytes, newest: bool, warn: _Warn, /) -> _Results: ...


def table(results: bytes | _Results, format: bytes, options: TableOptions, warn: _Warn, /) -> str: ...


def report(results: bytes | _Results, out: bytes, title: bytes, filters: Sequence[bytes], figures: bytes | None,
           history: bytes | None, warn: _Warn, /) -> None: ...


def bounds(k: bytes, n: bytes, /) -> str: ...


def verify(sharpness: bytes | None, progress: _Progress, /) -> str: ...


def compare(old: bytes, new: bytes, run: bool, strict: bool, settings: _Settings, progress: _Progress,
            /) -> tuple[str, str]: ...
