"""Warnings, progress bars, and text that shows as it is."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Optional

from ._arguments import switch

_PACKAGE = os.path.dirname(__file__)


class Text(str):
    """A str that a prompt or a notebook shows without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self).rstrip("\n")


def warn(message: str) -> None:
    """Points at the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


@contextmanager
def progress_bar(shown: bool, unit: str) -> Iterator[Callable[[int, Optional[int], str], None]]:
    """Gives a function of the work done, all the work if that is known, and a remark. The bar waits a second."""
    if not switch("progress", shown):
        yield lambda done, total, remark: None
        return
    with warnings.catch_warnings():
        # In a notebook without widgets it draws a plain bar, and says so.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    with tqdm(unit=unit, delay=1, leave=False, miniters=0) as bar:
        def show(done: int, total: Optional[int], remark: str) -> None:
            bar.total = total
            bar.set_postfix_str(remark, refresh=False)
            bar.update(done - bar.n)

        yield show
