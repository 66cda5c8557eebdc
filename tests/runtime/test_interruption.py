"""A run that is stopped midway leaves the earlier output whole."""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import lendwood
from tests.applicants import simulate

if sys.platform == "win32":
    pytest.skip("Windows cannot send these signals to one process", allow_module_level=True)

EARLIER = b"the earlier output"


def stop_midway(folder, arguments, is_midway, signal_number):
    command = [sys.executable, "-m", "lendwood", *arguments]
    log = folder / "log"
    with (
        log.open("w") as stream,
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=stream,
            stderr=stream,
            # A test run in the background inherits an order to ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        while process.poll() is None and not is_midway():
            time.sleep(0.01)
        process.send_signal(signal_number)
    assert process.returncode == (-9 if signal_number == signal.SIGKILL else 128 + signal_number)
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_score_stopped_while_it_writes(tmp_path, signal_number):
    lendwood.train(simulate(), risky=1, method="dt", output=tmp_path / "model")
    simulate(1_000_000).write_parquet(tmp_path / "book.parquet")
    (tmp_path / "scored.csv").write_bytes(EARLIER)

    def has_begun_to_write():
        with suppress(FileNotFoundError):  # the trial draft, which tests the folder
            return any(draft.stat().st_size for draft in tmp_path.glob(".lendwood-*.csv"))

    arguments = "score", "model", "book.parquet", "-o", "scored.csv", "--overwrite"
    stop_midway(tmp_path, arguments, has_begun_to_write, signal_number)
    assert (tmp_path / "scored.csv").read_bytes() == EARLIER
    assert signal_number == signal.SIGKILL or not list(tmp_path.glob(".lendwood-*"))


def test_train_stopped_while_it_fits(tmp_path):
    simulate(50_000).write_parquet(tmp_path / "book.parquet")
    outputs = tmp_path / "model.lendwood", tmp_path / "model.html"
    for output in outputs:
        output.write_bytes(EARLIER)
    arguments = "train", "book.parquet", "--risky", "1", "-o", "model.lendwood", "--overwrite"
    stop_midway(tmp_path, arguments, lambda: (tmp_path / "log").stat().st_size, signal.SIGINT)
    assert [output.read_bytes() for output in outputs] == [EARLIER, EARLIER]
