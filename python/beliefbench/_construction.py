"""Python functions as constructions, and the process in which a study measures one."""

import dis
import functools
import hashlib
import io
import json
import os
import pickle
import re
import sys
import sysconfig
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Any, Optional, Union

import cloudpickle

from . import _core
from ._arguments import word
from ._core import InputError, Unsupported
from ._network import Network, Reals

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))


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


def _is_own(module: object) -> bool:
    """Whether it is a module that the user wrote in Python, as opposed to installing it."""
    if not isinstance(module, types.ModuleType) or module.__name__ == "__main__":
        return False
    # A package without __init__.py has only a folder.
    file = str(vars(module).get("__file__") or next((f"{each}/.py" for each in vars(module).get("__path__", ())), ""))
    return file.endswith(".py") and not file.startswith(_LIBRARY_FOLDERS) and "-packages/" not in file


def _cached(function: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**settings)(function)


def _empty_module(name: str) -> types.ModuleType:
    sys.modules[name] = types.ModuleType(name)
    return sys.modules[name]


class _Pickler(cloudpickle.CloudPickler):
    """Also sends what cloudpickle would only name, or refuse: caches, and the user's modules, cycles and all."""

    def __init__(self, file: io.BytesIO, imported: set[str]) -> None:
        super().__init__(file)
        self.imported = imported

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.CodeType):
            self.imported.update(part for step in dis.get_instructions(value)
                                 if step.opname in ("IMPORT_NAME", "IMPORT_FROM") for part in step.argval.split("."))
        if _is_own(value):
            variables = {name: list(each) if name == "__path__" else each for name, each in vars(value).items()
                         if name not in ("__builtins__", "__loader__", "__spec__")}
            return _empty_module, (value.__name__,), variables
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, functools._lru_cache_wrapper):
            return _cached, (value.__wrapped__, value.cache_parameters())  # type: ignore[attr-defined]
        return super().reducer_override(value)


def _pickled(value: object) -> bytes:
    """With the user's modules as they are in memory, since a notebook may have changed them or their files."""
    listed = cloudpickle.list_registry_pickle_by_value()
    own = [module for name, module in sys.modules.copy().items()
           if _is_own(module) and module.__name__ == name and name not in listed]
    imported: set[str] = set()
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        # Those that a function's body imports go along, and may import more.
        while True:
            known, stream = len(imported), io.BytesIO()
            along = [module for module in own if imported.intersection(module.__name__.split("."))]
            _Pickler(stream, imported).dump((along, value))
            if len(imported) == known:
                return stream.getvalue()
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _unpickled(sent: bytes) -> Any:
    return pickle.loads(sent)[1]


def send_to_workers(function: Function, folder: Path) -> tuple[str, list[bytes]]:
    """Returns the function's version, and the command that measures a case of it."""
    name = name_of(function)
    try:
        sent = _pickled(function)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be sent to the process that measures it: {error}") from error
    (folder / name).write_bytes(sent)
    # What is sent tells versions apart, but not what the function will read: hence the mark that has it measured again.
    stated = getattr(function, "content_hash", None)
    version = hashlib.sha256(sent if stated is None else word("content_hash", stated)).hexdigest()[:16]
    version += "?" if stated is None else ""
    search_path = [str(Path(__file__).parents[1]), *map(str, sys.path)]
    start = ("import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
             "from beliefbench._construction import serve; serve(*sys.argv[2:4])")
    return version, [os.fsencode(each) for each in
                     (sys.executable, "-c", start, json.dumps(search_path), str(folder / name), version)]


def _for_a_pool(_: ForkingPickler, value: object) -> Any:
    """multiprocessing sends a function or a class by its name, which the user's do not have in a worker."""
    if isinstance(value, (types.FunctionType, type)):
        module = sys.modules.get(value.__module__)
        if module is None or module.__name__ == "__main__" or _is_own(module):
            return _unpickled, (_pickled(value),)
    return NotImplemented


def serve(file: str, version: str) -> None:
    """Measures one case for the study that started this process. What the function raises becomes the row's message."""
    function = _unpickled(Path(file).read_bytes())
    setattr(ForkingPickler, "reducer_override", _for_a_pool)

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

    _core.serve([(Path(file).name, version, build)])
