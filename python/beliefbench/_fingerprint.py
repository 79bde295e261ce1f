"""A hash of a function that changes when the function does, and not when its notebook is restarted or rearranged."""

import dis
import functools
import hashlib
import importlib.util
import io
import os
import pickle
import sys
import sysconfig
import types
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))
# A class's place and prose, and what Python adds to every class.
_IDLE_MEMBERS = {"__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl",
                 "__dataclass_fields__", "__dataclass_params__", "__annotations__", "__annotations_cache__",
                 "__annotate_func__"}


def _is_own_place(place: Optional[str]) -> bool:
    """Whether the user wrote what is there, as opposed to installing it."""
    if place is None or not os.path.isabs(place):
        return False
    return not place.startswith(_LIBRARY_FOLDERS) and "-packages/" not in place


def _place_of(module: types.ModuleType) -> Optional[str]:
    """Its file; or its folder, for a package without __init__.py."""
    place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
    return place and os.path.abspath(place)


def _is_own(module_name: Optional[str]) -> bool:
    module = sys.modules.get(module_name or "")
    return module is None or module_name == "__main__" or _is_own_place(_place_of(module))


def is_own_source(module: types.ModuleType) -> bool:
    """Such a module counts by its variables, which the notebook may have set since the file was read."""
    is_compiled = not (vars(module).get("__file__") or ".py").endswith(".py")
    return module.__name__ != "__main__" and not is_compiled and _is_own_place(_place_of(module))


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _instructions(inner)


def _globals_of(function: types.FunctionType) -> dict[str, Any]:
    names = {each.argval for each in _instructions(function.__code__) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return {name: function.__globals__[name] for name in sorted(names & set(function.__globals__))}


def _own_imports_of(function: types.FunctionType) -> list[types.ModuleType]:
    """Imports the user's modules that its body does. One that is not there is the function's to deal with."""
    steps = list(_instructions(function.__code__))
    modules = []
    for level, names, step in zip(steps, steps[1:], steps[2:]):
        if step.opname != "IMPORT_NAME":
            continue
        with suppress(ImportError, ValueError):
            spec = None if level.argval else importlib.util.find_spec(step.argval.partition(".")[0])
            place = (spec.origin or next(iter(spec.submodule_search_locations or ()), None)) if spec else None
            if level.argval or _is_own_place(place):
                modules.append(__import__(step.argval, function.__globals__, None, names.argval, level.argval))
    return modules


class Fingerprint(pickle.Pickler):
    """Follows the user's functions, classes and modules into their code, their defaults and the globals that they use.

    What is installed counts by its name. Ordinary pickles will not do: they hold line numbers, or only a name.
    """

    def __init__(self, value: object) -> None:
        stream = io.BytesIO()
        super().__init__(stream, protocol=4)
        self._seen: dict[int, tuple[int, object]] = {}
        self.own_modules: set[str] = set()
        self.modules: list[types.ModuleType] = []
        self.dump(value)
        self.hash = hashlib.sha256(stream.getbuffer()).hexdigest()[:16]

    def persistent_id(self, value: Any) -> Optional[list[Any]]:
        if isinstance(value, (set, frozenset)):
            return sorted(Fingerprint(item).hash for item in value)
        if isinstance(value, types.CodeType):
            return [value.co_code, list(value.co_consts), repr((value.co_names, value.co_varnames, value.co_argcount)),
                    getattr(value, "co_exceptiontable", b"")]
        if isinstance(value, types.ModuleType):
            if is_own_source(value):
                return self._definition(value)
            file = vars(value).get("__file__") if _is_own(value.__name__) else None
            return [value.__name__, Path(file).read_bytes() if file else None]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if isinstance(value, (staticmethod, classmethod)):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, (types.FunctionType, type)):
            return self._definition(value) if _is_own(value.__module__) else [value.__module__, value.__qualname__]
        # A library's wrapper, such as a cache or a compiler's, holds state that says nothing of its results.
        if callable(value) and hasattr(value, "__wrapped__") and not _is_own(type(value).__module__):
            return [value.__wrapped__]
        return None

    def _definition(self, value: Any) -> list[Any]:
        if id(value) in self._seen:
            return [self._seen[id(value)][0]]
        self._seen[id(value)] = (len(self._seen), value)
        if isinstance(value, types.ModuleType):
            self.own_modules.add(value.__name__)
            self.modules.append(value)
            return [value.__name__, {name: each for name, each in sorted(vars(value).items()) if name[:2] != "__"}]
        self.own_modules.add(value.__module__)
        if isinstance(value, type):
            members = {name: member for name, member in vars(value).items()
                       if name not in _IDLE_MEMBERS and not isinstance(member, types.MemberDescriptorType)}
            return [value.__name__, value.__bases__, members]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), cells, _globals_of(value),
                _own_imports_of(value)]
