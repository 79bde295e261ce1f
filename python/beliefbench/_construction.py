"""Python functions as constructions, and the process in which a study measures one."""

import functools
import json
import os
import pickle
import re
import sys
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Union

import cloudpickle

from . import _core
from ._core import InputError, Unsupported
from ._fingerprint import Fingerprint, is_own_source
from ._network import Network, Reals


@dataclass(frozen=True)
class BuildOptions:
    """The second argument of a construction. The first is the target, an array of 2^k by 2^n.

    `sharpness` is how large to make the weights: a unit that should be certain may err with probability e^-sharpness.
    Unless it was asked for, it is log(2 n / tolerance). `budget` is the most parameters allowed, or None. A
    construction raises Unsupported where it has no network.

    >>> def uniform(p, options):
    ...     return bb.Network([(None, np.zeros(int(np.log2(p.size))))])
    >>> bb.build(uniform, n=5).parameters
    5
    """

    tolerance: float
    sharpness: float
    budget: Optional[int]
    seed: int


Function = Callable[[Reals, BuildOptions], Network]
Adapted = Callable[..., Union[_core.Network, tuple[bool, str]]]


def adapted(function: Function) -> Adapted:
    def build(target: Reals, tolerance: float, sharpness: float, budget: Optional[int], seed: int) -> _core.Network:
        network = function(target, BuildOptions(tolerance, sharpness, budget, seed))
        if not isinstance(network, Network):
            raise InputError(f"a construction must return a Network, not {type(network).__name__}")
        return network._core

    return build


def name_of(function: Function) -> str:
    name = getattr(function, "__name__", "")
    if not isinstance(name, str) or not re.fullmatch(r"[\w.=+-]+", name) or name == "all":
        raise InputError(f"a construction needs a name for its rows, which {function!r} lacks; use `def`, or set its "
                         "`__name__` to letters, digits and any of _.=+-")
    return name


def _cached(function: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**settings)(function)


def _empty_module(name: str) -> types.ModuleType:
    sys.modules[name] = types.ModuleType(name)
    return sys.modules[name]


class _Pickler(cloudpickle.CloudPickler):
    """Also sends what cloudpickle would only name, or refuse: caches, and the user's modules, cycles and all."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType) and is_own_source(value):
            variables = {name: list(each) if name == "__path__" else each for name, each in vars(value).items()
                         if name not in ("__builtins__", "__loader__", "__spec__")}
            return _empty_module, (value.__name__,), variables
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, functools._lru_cache_wrapper):
            return _cached, (value.__wrapped__, value.cache_parameters())  # type: ignore[attr-defined]
        return super().reducer_override(value)


def send_to_workers(function: Function, folder: Path) -> tuple[str, list[bytes]]:
    """Returns the function's hash, and the command that measures a case of it."""
    name = name_of(function)
    registered = set()
    try:
        fingerprint = Fingerprint(function)
        # The worker must run what was hashed, even if the module's file has been edited since it was imported.
        registered = (fingerprint.own_modules & set(sys.modules)) - cloudpickle.list_registry_pickle_by_value()
        for module in registered:
            cloudpickle.register_pickle_by_value(sys.modules[module])
        with open(folder / name, "wb") as file:
            _Pickler(file).dump((name, fingerprint.hash, fingerprint.modules, function))
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be sent to the process that measures it: {error}") from error
    finally:
        for module in registered:
            cloudpickle.unregister_pickle_by_value(sys.modules[module])
    search_path = [str(Path(__file__).parents[1]), *map(str, sys.path)]
    start = ("import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
             "from beliefbench._construction import serve; serve(sys.argv[2])")
    return fingerprint.hash, [os.fsencode(each) for each in
                              (sys.executable, "-c", start, json.dumps(search_path), str(folder / name))]


def serve(file: str) -> None:
    """Measures one case for the study that started this process. What the function raises becomes the row's message."""
    name, content_hash, _, function = pickle.loads(Path(file).read_bytes())

    def build(*arguments: object) -> Union[_core.Network, tuple[bool, str]]:
        try:
            return adapted(function)(*arguments)
        except Unsupported as error:
            return True, str(error)
        except Exception as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__)
                   if Path(frame.filename).parent != Path(__file__).parent]
            place = f" (in {own[-1].name}, line {own[-1].lineno})" if own else ""
            return False, f"{type(error).__name__}: {error}{place}"

    _core.serve([(name, content_hash, build)])
