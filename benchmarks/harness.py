"""What every benchmark shares: the reference data, clocks and tables."""

import os
import subprocess
import sys
import time
from pathlib import Path

from lendwood.cli.terminal import say_table

SHARED = Path(os.environ.get("LENDWOOD_SHARED", Path(__file__).parents[2] / "shared"))
LENDWOOD = [sys.executable, "-m", "lendwood"]


def has_shared():
    found = (SHARED / "data").is_dir()
    if not found:
        print(f"Skipping real data: there is none in {SHARED}; set LENDWOOD_SHARED.")
    return found


def timed(job, repeats=1):
    """The shortest time of `job()` in seconds, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def timed_process(command, cwd=None, statuses=(0,)):
    """The seconds and peak megabytes of a command, and what it printed."""
    # A child starts with its parent's peak, so a small process in between does the measuring.
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        f"assert subprocess.run(sys.argv[1:]).returncode in {statuses};"
        "print(); print(time.perf_counter() - start,"
        " resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, end='')"
    )
    command = [sys.executable, "-c", meter, *map(str, command)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr)
    printed, _, last_line = result.stdout.rpartition("\n")
    seconds, megabytes = map(float, last_line.split())
    return seconds, megabytes, printed


def show(title, header, rows):
    def text(cell):
        if isinstance(cell, float):
            return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
        return str(cell)

    print(f"\n{title}")
    say_table(header, [[text(cell) for cell in row] for row in rows])
    sys.stdout.flush()
