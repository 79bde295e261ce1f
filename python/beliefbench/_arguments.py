"""From Python's values to what would be typed after a flag, and to arrays of numbers."""

import numbers
import os
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

PathLike = Union[str, "os.PathLike[str]"]
Setting = Union[PathLike, float, Iterable[Union[PathLike, float]], None]

_MOST_ITEMS = 1_000_000


def wrong_type(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"`{name}` must be {wanted}, not {type(value).__name__}")


def word(name: str, value: object) -> bytes:
    if isinstance(value, (bool, np.bool_)):
        value = "yes" if value else "no"
    elif isinstance(value, numbers.Real):
        value = str(value)
    if not isinstance(value, (str, os.PathLike)):
        raise wrong_type(name, "a number, a text or a path", value)
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InputError(f"`{name}` holds a null character")
    return encoded


def path(name: str, value: object) -> bytes:
    if not isinstance(value, (str, os.PathLike)):
        raise wrong_type(name, "a path", value)
    return word(name, value)


def words(name: str, value: object) -> list[bytes]:
    if value is None:
        return []
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, Iterable) or isinstance(value, (str, bytes, Mapping)):
        return [word(name, value)]
    items = [word(name, item) for item in islice(value, _MOST_ITEMS + 1)]
    if not 0 < len(items) <= _MOST_ITEMS:
        raise InputError(f"`{name}` must have from 1 to {_MOST_ITEMS} values")
    return items


def settings_of(keywords: Mapping[str, object]) -> dict[str, list[bytes]]:
    """By the flags' names. A keyword may end in an underscore, as `from_` must."""
    return {name.rstrip("_").replace("_", "-"): words(name, value)
            for name, value in keywords.items() if value is not None}


def integer(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        raise InputError(f"`{name}` must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def switch(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def numbers_of(name: str, value: object) -> NDArray[Any]:
    """An array in its own type: of floats, integers or truth values."""
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, not {type(value).__name__} of {array.dtype}")
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries")
    return array
