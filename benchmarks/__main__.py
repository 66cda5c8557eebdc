"""Run every benchmark in turn, each in its own process. It takes about two hours on two cores."""

import subprocess
import sys

for name in (
    "weka",
    "catboost_defaults",
    "accuracy",
    "referrals",
    "validation",
    "engine",
    "reading",
    "training",
    "supply_chain",
    "ledgers",
    "lending",
    "serving",
    "doors",
):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
