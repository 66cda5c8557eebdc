"""The options of a run itself: its language, its log and its cores."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, ClassVar

from lendwood.requests.declaration import Options, option
from lendwood.wording.catalogue import LANGUAGES
from lendwood.wording.messages import LendwoodWarning, Notice, Text

if TYPE_CHECKING:
    from lendwood.wording.findings import Finding


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    command: ClassVar[str]

    lang: str | None = option(value="|".join(LANGUAGES))
    log: Callable[[str], object] | None = None

    def tell(self, *lines: Text) -> None:
        for line in lines:
            if self.log:
                self.log(str(line))
            elif isinstance(line, Notice):
                warnings.warn(str(line), LendwoodWarning, stacklevel=_frames_of_ours())

    def sound(self, findings: Iterable[Finding]) -> None:
        """An alarm is a warning, since a program may never look at the findings."""
        for found in findings:
            if found.level == "alarm":
                warnings.warn(str(found), LendwoodWarning, stacklevel=_frames_of_ours())


def _frames_of_ours() -> int:
    """So that a warning points at the caller's own line."""
    modules = (
        frame.f_globals.get("__name__", "")
        for frame, _ in traceback.walk_stack(inspect.currentframe())
    )
    return sum(1 for _ in takewhile(lambda name: name.startswith("lendwood."), modules))


@dataclass(frozen=True, kw_only=True)
class Writing(Options):
    overwrite: bool = option(False)


@dataclass(frozen=True, kw_only=True)
class Cores(Options):
    n_jobs: int | None = option(value="N")


@dataclass(frozen=True, kw_only=True)
class Cluster(Cores):
    scheduler: str | None = option(value="ADDRESS")


@dataclass(frozen=True, kw_only=True)
class Seeded(Options):
    seed: int = option(1, "N", least=0, below=2**63)
