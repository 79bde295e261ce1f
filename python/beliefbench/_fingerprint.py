"""A hash of a function that changes when the function does, and not when its notebook is restarted or rearranged."""

import hashlib
import io
import pickle
import sys
import sysconfig
import types
from pathlib import Path
from typing import Any, Optional

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parent))
# A class's place and prose, and what Python adds to every class.
_IDLE_MEMBERS = {"__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl",
                 "__dataclass_fields__", "__dataclass_params__", "__annotations__", "__annotations_cache__",
                 "__annotate_func__"}


def _is_own(module_name: Optional[str]) -> bool:
    """Whether the user wrote it, as opposed to installing it."""
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return file is not None and not file.startswith(_LIBRARY_FOLDERS) and "-packages/" not in file


def _names_in(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType)))


class Fingerprint(pickle.Pickler):
    """Follows the user's functions and classes into their code, their defaults and the globals that they use.

    What is installed counts by its name. Ordinary pickles will not do: they hold line numbers, or only a name.
    """

    def __init__(self, value: object) -> None:
        stream = io.BytesIO()
        super().__init__(stream, protocol=4)
        self._seen: dict[int, tuple[int, object]] = {}
        self.own_modules: set[str] = set()
        self.dump(value)
        self.hash = hashlib.sha256(stream.getbuffer()).hexdigest()[:16]

    def persistent_id(self, value: Any) -> Optional[list[Any]]:
        if isinstance(value, (set, frozenset)):
            return sorted(Fingerprint(item).hash for item in value)
        if isinstance(value, types.CodeType):
            return [value.co_code, list(value.co_consts), repr((value.co_names, value.co_varnames, value.co_argcount)),
                    getattr(value, "co_exceptiontable", b"")]
        if isinstance(value, types.ModuleType):
            file = getattr(value, "__file__", None) if _is_own(value.__name__) else None
            return [value.__name__, Path(file).read_bytes() if file else None]
        if isinstance(value, (staticmethod, classmethod)):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, (types.FunctionType, type)) and not _is_own(value.__module__):
            return [f"{value.__module__}.{value.__qualname__}"]
        if callable(value) and not isinstance(value, (types.FunctionType, type)) and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        return self._definition(value) if isinstance(value, (types.FunctionType, type)) else None

    def _definition(self, value: Any) -> list[Any]:
        if id(value) in self._seen:
            return [self._seen[id(value)][0]]
        self._seen[id(value)] = (len(self._seen), value)
        self.own_modules.add(value.__module__)
        if isinstance(value, type):
            members = {name: member for name, member in vars(value).items()
                       if name not in _IDLE_MEMBERS and not isinstance(member, types.MemberDescriptorType)}
            return [value.__name__, value.__bases__, members]
        used = {name: value.__globals__[name] for name in sorted(_names_in(value.__code__) & set(value.__globals__))}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, used, cells]
