import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.browser"]
os.environ.pop("LENDWOOD_LANG", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and recorded WEKA answers, named by LENDWOOD_SHARED."""
    folder = Path(os.environ.get("LENDWOOD_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"no reference data in {folder}; set LENDWOOD_SHARED")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the command line in a new process, in the test's own folder."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "lendwood", *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run
