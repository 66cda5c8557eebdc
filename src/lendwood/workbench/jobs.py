"""Starting, following and stopping steps, and the names that they hold meanwhile."""

import multiprocessing
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from lendwood.runtime.outputs import sweep_drafts
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import inside
from lendwood.workbench.history import Spelling, StepRecord, checksum_now, read_history
from lendwood.workbench.worker import stand_by

MOST_AT_ONCE = 4
_PATIENCE = 3.0  # seconds, after which a step that was told to stop is killed
_MOST_LINES = 200


class Job:
    """A process that stands by until it is given its one step."""

    step: StepRecord

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=stand_by, args=[theirs], daemon=True)
        self.process.start()
        theirs.close()
        self.ending, self.follower = "killed", threading.Thread(target=self._follow, daemon=True)

    def begin(self, step: StepRecord) -> None:
        self.step = step
        with suppress(OSError):  # the follower will find that it has died
            self.connection.send((step.command, step.keywords))
        self.follower.start()

    def stop(self, ending: str) -> None:
        self.ending = ending
        with suppress(OSError):
            self.connection.send(None)
        self.follower.join(_PATIENCE)
        self.process.kill()
        self.follower.join(_PATIENCE)

    def _follow(self) -> None:
        step, last = self.step, dict[str, Any]()
        with suppress(EOFError, OSError):
            while "state" not in (changes := self.connection.recv()):
                step.progress = changes.get("progress", step.progress)
                if "line" in changes and len(step.lines) < _MOST_LINES:
                    step.lines.append(changes["line"])
            last = changes
        if not last:
            self.process.join()
            _sweep(step)
        if last.get("state") == "done":
            step.outputs = {name: checksum_now(name) for name in step.outputs}
        vars(step).update(last or {"state": self.ending})
        with suppress(LendwoodError, OSError):
            step.save()
        self.process.join()
        self.connection.close()


def _sweep(step: StepRecord) -> None:
    for name in step.outputs:
        with suppress(LendwoodError):
            for folder in (inside(name).parent, inside(name)):  # the demo's output is a folder
                sweep_drafts(folder, step.process)


class Jobs:
    """All the steps of a folder. Hold `naming` from the choice of a name until it is claimed."""

    def __init__(self, spell: Spelling) -> None:
        self.spell, self.steps, self.naming = spell, read_history(), threading.RLock()
        self._jobs: dict[str, Job] = {}
        self._next = Job()
        for step in self.running():
            step.state = "interrupted"
            _sweep(step)

    def newest_first(self) -> list[StepRecord]:
        return list(self.steps.values())[::-1]

    def running(self) -> list[StepRecord]:
        return [step for step in self.newest_first() if step.state == "running"]

    def maker_of(self, name: str) -> StepRecord | None:
        return next((step for step in self.newest_first() if step.wrote(name)), None)

    def is_busy(self, name: str) -> bool:
        """Whether a file is being written. Windows tells no names apart by case."""
        held = (name.casefold() for step in self.running() for name in step.outputs)
        return name.casefold() in held

    def is_in_use(self, name: str) -> bool:
        """Whether it is being written or read."""
        read = (name.casefold() for step in self.running() for name in step.inputs)
        return self.is_busy(name) or name.casefold() in read

    def is_taken(self, name: str) -> bool:
        return Path(name).exists() or self.is_busy(name)

    def start(self, step: StepRecord) -> None:
        if len(self.running()) >= MOST_AT_ONCE:
            raise LendwoodError("workbench.too_many", most=MOST_AT_ONCE)
        job = self._next if self._next.process.is_alive() else Job()
        step.process = job.process.pid or 0
        step.save()
        job.begin(step)
        self._jobs[step.id], self.steps[step.id], self._next = job, step, Job()

    def cancel(self, step: StepRecord, ending: str = "cancelled") -> None:
        if step.state == "running":
            self._jobs[step.id].stop(ending)

    def stop_all(self) -> None:
        self._next.process.kill()
        for step in self.running():
            self.cancel(step, "interrupted")
