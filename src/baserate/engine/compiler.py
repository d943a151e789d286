"""Join a model's functions to the trial loop, compile them, and keep the machine code for next time."""

import hashlib
import sys
import threading
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.extending import overload

from baserate.engine import loop, memory, vectors
from baserate.engine.model import AXES, Counted, Model
from baserate.files import cache_root

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}  # 1/0 is infinity, which marks a failed point
LIBRARIES = ("numpy", "math", "numba", "builtins")  # numba knows their functions already

_lock = threading.RLock()
_kernels: dict[str, Any] = {}
_known_to_numba: set[Callable[..., Any]] = {memory.view}


def bind(model: Model) -> FunctionType:
    """A copy of the trial loop that calls this model. It runs as it is, or can be compiled."""
    names = {
        **vars(loop),
        **_accessors(model),
        "start": model.start,
        "predict": model.predict,
        "update": model.update,
        "PARAMETER_COUNT": len(model.parameters),
        "USES_EXEMPLARS": any("exemplar" in table.axes for table in model.state),
    }
    return FunctionType(loop.run_blocks.__code__, names)


def is_ours(function: object) -> bool:
    return (function.__module__ or "").startswith("baserate.")


def _accessors(model: Model) -> dict[str, Any]:
    """Write the two functions that give names to positions in memory."""
    values = "".join(f"values[{position}], " for position in range(len(model.parameters)))
    lines = [
        "def name_parameters(values):",
        f"    return Parameters({values})",
        f"def lay_out_state(numbers, counts, {', '.join(AXES)}):",
        "    numbers_used, counts_used = outcome, 0",  # the choice probabilities come first
    ]
    for position, table in enumerate(model.state):
        buffer = "counts" if isinstance(table, Counted) else "numbers"
        axes = table.axes or ("1",)
        lines.append(f"    table{position} = view({buffer}, {buffer}_used, ({', '.join(axes)},))")
        lines.append(f"    {buffer}_used += {' * '.join(axes)}")
    tables = "".join(f"table{position}, " for position in range(len(model.state)))
    lines.append(f"    return State({tables}), numbers_used, counts_used")
    names: dict[str, Any] = {
        "__name__": __name__,
        "view": memory.view,
        "Parameters": _record("Parameters", tuple(parameter.name for parameter in model.parameters)),
        "State": _record("State", tuple(table.name for table in model.state)),
    }
    exec("\n".join(lines), names)
    return {name: names[name] for name in ("name_parameters", "lay_out_state")}


@cache
def _record(name: str, fields: tuple[str, ...]) -> type:
    return namedtuple(name, fields)


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_within(constant)


def _reached(function: Any, found: dict[Any, list[Any]]) -> dict[Any, list[Any]]:
    """Every Python function that `function` can call, with the outside values that each one reads."""
    if function in found or function is memory.view:
        return found
    names = [name for code in _code_within(function.__code__) for name in code.co_names]
    read = [function.__globals__[name] for name in names if name in function.__globals__]
    read += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in read:  # grows as it goes, to follow module.function
        if isinstance(value, ModuleType) and value.__name__.split(".")[0] not in LIBRARIES:
            members = [vars(value)[name] for name in names if name in vars(value)]
            read += [member for member in members if not any(member is seen for seen in read)]
    found[function] = read
    for value in read:
        value = getattr(value, "py_func", value)  # a helper that its author has compiled
        if isinstance(value, FunctionType) and (value.__module__ or "").split(".")[0] not in LIBRARIES:
            _reached(value, found)
    return found


def _describe(value: Any) -> Any:
    """What the compiled code keeps of a value, in a form that is the same in every process."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, frozenset | set):
        return sorted(map(repr, value))
    if isinstance(value, CodeType | ModuleType) or callable(value):
        return getattr(value, "__name__", None), getattr(value, "_fields", None)
    return value


@cache
def _engine_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


@lru_cache(256)
def fingerprint(model: Model) -> str:
    """Changes whenever the equations do: in the model, in any helper that it calls, or in the engine."""
    digest = hashlib.sha256(_engine_source())
    for function, read in _reached(bind(model), {}).items():
        for code in _code_within(function.__code__):
            digest.update(code.co_code + repr((code.co_names, [*map(_describe, code.co_consts)])).encode())
        digest.update(repr((function.__defaults__, [*map(_describe, read)])).encode())
    return digest.hexdigest()


@lru_cache(256)
def cache_folder(model: Model, width: int) -> Path:
    """Machines that share a home folder each get code for their own processor."""
    processor = numba.config.CPU_NAME or binding.get_host_cpu_name(), vectors.FEATURES
    installed = loop.__file__, Path(loop.__file__).stat().st_mtime  # numba's own key holds these too
    key = repr((fingerprint(model), width, processor, installed, sys.version, numba.__version__))
    return cache_root() / hashlib.sha256(key.encode()).hexdigest()[:20]


def is_compiled(model: Model, width: int) -> bool:
    folder = cache_folder(model, width)
    return folder.name in _kernels or any(folder.glob("*/*.nbc"))


def _teach_numba(helper: FunctionType) -> None:
    # numba imports a function's module when it loads cached code, and a user's file cannot be imported by name.
    twin = FunctionType(helper.__code__, helper.__globals__, None, helper.__defaults__, helper.__closure__)
    twin.__module__ = __name__
    # A slip in a user's index must be an error, and not a wrong number.
    options = {"forceinline": True, "boundscheck": not is_ours(helper), **OPTIONS}
    overload(helper, jit_options=options, strict=False)(lambda *types, **keywords: twin)


def kernel(model: Model, width: int) -> Any:
    """The model's compiled trial loop. numba loads or builds its machine code on the first call."""
    folder = cache_folder(model, width)
    with _lock:
        if folder.name not in _kernels:
            function = bind(model)
            for helper in _reached(function, {}).keys() - _known_to_numba - {function}:
                _teach_numba(helper)
                _known_to_numba.add(helper)
            # Machine code is linked by name, so no two models may share one.
            function.__qualname__ = f"run_{folder.name}"
            _kernels[folder.name] = numba.njit(nogil=True, **OPTIONS)(function)
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            with suppress(RuntimeError):  # with nowhere to write, every process compiles for itself
                _kernels[folder.name].enable_caching()
            numba.config.CACHE_DIR = usual
        return _kernels[folder.name]
