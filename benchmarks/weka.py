"""The paper's methods beside WEKA 3.6.14 (Debian's `weka` package and a JDK).

Debian's WEKA lacks RealAdaBoost, so AdaBoostM1 stands in: the same number of trees, and quicker.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.datasets import LENDERS_SHAPES, REAL_SETS, real, simulated
from benchmarks.harness import LENDWOOD, SHARED, has_shared, show, timed_process

WEKA = "/usr/share/java/weka.jar"
FIT = """
import sys
from benchmarks.harness import timed
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.runtime.parallel import threads
from lendwood.tables.read import read_table
rows = prepare(read_table(sys.argv[1]), Roles(risky=["1"]), as_declared=True)
seconds, model = timed(lambda: fit(rows, Settings(method="rs-rab")), repeats=3)
with threads(1):
    alone, _ = timed(lambda: fit(rows, Settings(method="rs-rab")), repeats=2)
print(seconds, alone, len(model.forest))
"""


def write_arff(frame, path):
    frame = frame.with_columns(
        pl.col(pl.String).rank("dense").cast(pl.String), pl.col("risky").cast(pl.String)
    )
    kinds = (
        f"{{{','.join(sorted(column.drop_nulls().unique()))}}}"
        if column.dtype == pl.String
        else "numeric"
        for column in frame
    )
    columns = "".join(f"@attribute x{place} {kind}\n" for place, kind in enumerate(kinds))
    rows = frame.write_csv(include_header=False, null_value="?")
    path.write_text(f"@relation data\n{columns}@data\n{rows}")
    return path


def our_fit(file, processor=None):
    """Peak MB; then seconds on two threads and on one, and the trees kept."""
    settings = ["env", f"NUMBA_CPU_NAME={processor}", "NUMBA_CPU_FEATURES="] if processor else []
    _, memory, printed = timed_process([*settings, sys.executable, "-c", FIT, file])
    return memory, *map(float, printed.split())


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("WekaTimes.java")
        subprocess.run(["javac", "-cp", WEKA, "-d", folder, source], check=True)
        java = ["java", "-cp", f"{WEKA}:{folder}", "WekaTimes"]
        sets = {title: simulated(**shape) for title, shape in LENDERS_SHAPES.items()}
        for name in REAL_SETS if has_shared() else ():
            frame, risky, *_ = real(name)
            sets[name] = frame.with_columns(risky=risky)
        rows = []
        for name in names or sets:
            file = write_arff(sets[name], Path(folder, "data.arff"))
            _, their_memory, printed = timed_process([*java, "fit", file])
            theirs, (memory, ours, alone, trees) = float(printed), our_fit(file)
            ratios = [theirs / seconds for seconds in (ours, alone, our_fit(file, "haswell")[1])]
            rows.append([name, trees, theirs, ours, *ratios, memory, their_memory])
        header = [
            "Set",
            "Trees",
            "WEKA, s",
            "Ours, s",
            "Ratio",
            "One thread",
            "No AVX-512",
            "MB",
            "WEKA's",
        ]
        show("Fitting rs-rab beside WEKA", header, rows)
        if has_shared():
            data = SHARED / "data" / "sme-377.arff"
            command = [*LENDWOOD, "compare", data, "--risky", "0", "--weka"]
            ours = min(timed_process(command)[0] for _ in range(3))
            theirs = timed_process([*java, "compare", data])[0]
            data = SHARED / "data" / "polish-5year.parquet"
            whole = timed_process([*LENDWOOD, "compare", data, "--risky", "1"])[0]
            rows = [["--weka, sme-377", ours, theirs], ["All methods, polish-5year", whole, ""]]
            show("The whole `compare` command", ["Job", "Ours, s", "WEKA, s"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
