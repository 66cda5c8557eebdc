"""The one decorator for compiled code.

Numba's cache does not notice an edit to a callee in another file, so a kernel calls only kernels
of its own file. Kernels check no bounds and use no recursion or `prange`.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a step once more for each constant that it is called with, unless it is cast.
int64 = cast(Callable[[Any], int], np.int64)
boolean = cast(Callable[[Any], bool], np.bool_)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    usual = numba.config.CACHE_DIR
    if sys.platform == "win32":  # where trying a read-only install never ends (Numba issue 8755)
        numba.config.CACHE_DIR = usual or str(Path.home() / "AppData" / "Local" / "lendwood")
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no writable cache folder: compile in each process instead
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = usual


def step(function: Function, rough: bool = False) -> Function:
    """Compile a part of a kernel.

    A step has no Python entry point, which makes it quicker to compile. It cannot allocate, so
    its array views need no reference counts.
    """
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(_nrt=False, fastmath=rough, **options)(function))


def rough_step(function: Function) -> Function:
    """Compile a step that meets no NaN, and whose last digits change no result."""
    return step(function, rough=True)
