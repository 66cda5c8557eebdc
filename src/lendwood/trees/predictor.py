"""The one predictor: sums of tree outputs for any forest."""

import numpy as np

from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.trees.forest import Forest
from lendwood.trees.walking import walk

BLOCK = 2048  # rows whose values stay in the processor's cache while every tree reads them


class Predictor:
    def __init__(self, forest: Forest, run_starts: Ints, smoothing: float) -> None:
        self._forest, self._run_starts, self._smoothing = forest, run_starts, smoothing

    def sums(self, values: Floats) -> Floats:
        """For each row, the sum of the outputs of each run of trees."""
        sums = np.empty((len(values), len(self._run_starts) - 1))

        def predict(start: int, stop: int) -> None:
            for first in range(start, stop, BLOCK):
                parallel.checkpoint()
                rows = slice(first, min(first + BLOCK, stop))
                lines = np.array(values[rows].T, np.float64, order="C")
                block = np.zeros((sums.shape[1], lines.shape[1]))
                walk(self._forest, self._run_starts, self._smoothing, lines, block)
                sums[rows] = block.T

        parallel.run_blocks(predict, len(values), smallest=256)
        return sums
