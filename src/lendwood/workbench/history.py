"""The record of each step: a small JSON file, so that its command and its end outlast a restart."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from lendwood.runtime.outputs import atomic_path
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import HIDDEN, checksum

Spelling = Callable[[str, Mapping[str, Any]], str]  # of a command and its keywords, for a terminal


@dataclass
class StepRecord:
    id: str
    command: str
    keywords: dict[str, Any]
    outputs: dict[str, str]  # each file's name and, once it is written, its checksum
    inputs: dict[str, str] = field(default_factory=dict)  # likewise
    started: str = field(default_factory=lambda: datetime.now().isoformat())
    state: str = "running"  # then done, failed, cancelled, killed or interrupted
    process: int = 0
    lines: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    error: str = ""
    at_fault: list[str] = field(default_factory=list)  # the options that the error names
    progress: tuple[str, int, int] | None = None

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.started)

    def wrote(self, name: str) -> bool:
        """Whether the file is still as this step left it."""
        return bool(self.outputs.get(name)) and self.outputs[name] == checksum_now(name)

    def changed_inputs(self) -> list[str]:
        return [name for name, was in self.inputs.items() if was != checksum_now(name)]

    def save(self) -> None:
        with atomic_path(Path(HIDDEN, f"{self.id}.json")) as draft:
            draft.write_text(json.dumps(asdict(self), indent=1), "utf-8")


def checksum_now(name: str) -> str:
    """Empty for a folder, and for a file that is gone."""
    try:
        return checksum(name)
    except LendwoodError, OSError:
        return ""


def read_history() -> dict[str, StepRecord]:
    """The oldest first. A record that cannot be read is passed over: the results stand alone."""
    records = []
    for path in Path(HIDDEN).glob("[!.]*.json"):
        with suppress(OSError, ValueError, TypeError):
            records.append(StepRecord(**json.loads(path.read_bytes()) | {"id": path.stem}))
    return {record.id: record for record in sorted(records, key=lambda record: record.started)}
