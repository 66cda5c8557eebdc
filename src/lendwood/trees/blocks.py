"""Rows in blocks that fit the processor's cache, spread over threads."""

from collections.abc import Callable

import numpy as np

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats


def for_each_block(values: Floats, size: int, task: Callable[[slice, Floats], None]) -> None:
    """Call `task` with each block's rows and its values, a line for each column."""

    def run(start: int, stop: int) -> None:
        for first in range(start, stop, size):
            parallel.checkpoint()
            rows = slice(first, min(first + size, stop))
            task(rows, np.array(values[rows].T, np.float64, order="C"))

    if len(values) <= size:
        run(0, len(values))
    else:
        parallel.run_blocks(run, len(values), smallest=size)
