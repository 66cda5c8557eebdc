"""The decorators for compiled code.

Kernels check no bounds, use no recursion or `prange`, and allocate nothing. Their array views then
need no reference counts, which makes them quicker to run and to compile.
"""

import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

# Numba compiles a step once more for each constant that it is called with, unless it is cast.
int64 = cast(Callable[[Any], int], np.int64)
boolean = cast(Callable[[Any], bool], np.bool_)

_compiled = partial(numba.njit, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    # Numba names its cache after the function, and would miss a change to a step in another file.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    usual = numba.config.CACHE_DIR
    if sys.platform == "win32":  # where trying a read-only install never ends (Numba issue 8755)
        numba.config.CACHE_DIR = usual or str(Path.home() / "AppData" / "Local" / "lendwood")
    try:
        return cast(Function, _compiled(function, nogil=True, cache=True))
    except RuntimeError:  # no writable cache folder: compile in each process instead
        return cast(Function, _compiled(function, nogil=True))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def step[Function: Callable[..., Any]](function: Function, rough: bool = False) -> Function:
    """Compile a part of a kernel of the same folder. It cannot be called from Python."""
    return cast(Function, _compiled(function, fastmath=rough, no_cpython_wrapper=True))


def rough_step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step that meets no NaN, and whose last digits change no result."""
    return step(function, rough=True)
