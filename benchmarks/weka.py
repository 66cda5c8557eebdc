"""The paper's methods beside WEKA 3.6.14 (Debian's `weka` package and a JDK).

Debian's WEKA lacks RealAdaBoost, so AdaBoostM1 stands in: the same number of trees, and quicker.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.datasets import simulated
from benchmarks.harness import LENDWOOD, SHARED, has_shared, show, timed_process

WEKA = "/usr/share/java/weka.jar"
FIT = """
import sys
from benchmarks.harness import timed
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.requests.data import Roles
from lendwood.schema.dataset import prepare
from lendwood.runtime.parallel import threads
from lendwood.tables.read import read_table
rows = prepare(read_table(sys.argv[1]), Roles(risky=["1"]), as_declared=True)
seconds, model = timed(lambda: fit(rows, Settings(method="rs-rab")), repeats=3)
with threads(1):
    alone, _ = timed(lambda: fit(rows, Settings(method="rs-rab")), repeats=3)
print(seconds, alone, len(model.forest))
"""


def write_arff(frame, path):
    columns = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1])
    rows = frame.write_csv(include_header=False)
    path.write_text(f"@relation simulated\n{columns}@attribute risky {{0,1}}\n@data\n{rows}")
    return path


def main():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("WekaTimes.java")
        subprocess.run(["javac", "-cp", WEKA, "-d", folder, source], check=True)
        java = ["java", "-cp", f"{WEKA}:{folder}", "WekaTimes"]
        files = [write_arff(simulated(50_000), Path(folder) / "simulated-50000.arff")]
        rows = []
        if has_shared():
            files.insert(0, SHARED / "data" / "raw" / "polish-5year.arff")
            data = SHARED / "data" / "sme-377.arff"
            command = [*LENDWOOD, "compare", data, "--risky", "0", "--weka"]
            ours, memory, _ = min(timed_process(command) for _ in range(4))
            theirs, their_memory, _ = min(timed_process([*java, "compare", data]) for _ in range(2))
            rows.append(
                ["compare --weka, whole command", ours, theirs, theirs / ours, memory, their_memory]
            )
        for file in files:
            timed_process([sys.executable, "-c", FIT, files[0]])  # so that compiling is not counted
            _, memory, printed = timed_process([sys.executable, "-c", FIT, file])
            ours, alone, trees = map(float, printed.split())
            _, their_memory, theirs = timed_process([*java, "fit", file])
            job = f"fit rs-rab, {file.stem} ({trees:.0f} trees kept)"
            rows.append([job, ours, float(theirs), float(theirs) / ours, memory, their_memory])
            rows.append(["    on one thread", alone, float(theirs), float(theirs) / alone, "", ""])
    show("Beside WEKA", ["Job", "Ours, s", "WEKA, s", "Ratio", "Ours, MB", "WEKA, MB"], rows)


if __name__ == "__main__":
    main()
