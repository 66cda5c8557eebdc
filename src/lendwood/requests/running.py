"""The options of a run itself: its language, its log and its cores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from lendwood.requests.declaration import Options, option
from lendwood.wording.catalogue import LANGUAGES
from lendwood.wording.messages import Text


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    command: ClassVar[str]

    lang: str | None = option(value="|".join(LANGUAGES))
    log: Callable[[str], object] | None = None

    def tell(self, *lines: Text) -> None:
        if self.log:
            for line in lines:
                self.log(str(line))


@dataclass(frozen=True, kw_only=True)
class Cores(Options):
    n_jobs: int | None = option(value="N")


@dataclass(frozen=True, kw_only=True)
class Cluster(Cores):
    scheduler: str | None = option(value="ADDRESS")


@dataclass(frozen=True, kw_only=True)
class Seeded(Options):
    seed: int = option(1, "N", least=0, below=2**63)
