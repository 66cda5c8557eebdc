"""The files of the workbench's folder, which is the working directory. No name leads out of it."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count, islice
from pathlib import Path, PurePosixPath
from typing import Any

from lendwood.model.credit_model import CreditModel, load
from lendwood.requests.data import ReadOptions
from lendwood.tables.read import read_table
from lendwood.tables.stat_files import STAT_FORMATS
from lendwood.tables.table import Table
from lendwood.tables.write import EXTENSIONS, table_output
from lendwood.wording.messages import LendwoodError

HIDDEN = ".workbench"
MOST_FILES = 5_000
_READ_ONLY = ".txt", ".dat", ".gz", ".xls", ".xlsm", ".xlsb", ".ods", ".pq", ".arff", ".json"
KINDS = dict.fromkeys((*EXTENSIONS, *STAT_FORMATS, *_READ_ONLY), "table") | {
    ".lendwood": "model",
    ".html": "report",
    ".toml": "policy",
    ".sql": "export",
    ".onnx": "export",
}
# A table that a command wrote is known by these columns.
_RESULTS = {
    "offers": ("limit", "limited_by"),
    "loans": ("joint_pd", "expected_loss"),
    "scored": ("pd", "grade", "decision"),
}
TABLES = ("table", *_RESULTS)
# Hidden files, Excel's marks of an open workbook, and what Windows cannot store.
_UNFIT = re.compile(
    r'^(\.|~\$|$)|[ .]$|[<>:"|?*\\\x00-\x1f\ud800-\udfff]|^(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)'
)


@dataclass(frozen=True)
class Stored:
    name: str
    kind: str
    size: int
    changed: datetime


def inside(name: str) -> Path:
    """The path of a name that the browser sent."""
    if not _is_fit(name) or not _stays(Path(name)):
        raise LendwoodError("workbench.bad_name", name=name)
    return Path(name)


def existing(name: str) -> Path:
    """A file, or a folder with no link that leads out."""
    if not (path := inside(name)).exists():
        raise LendwoodError("workbench.gone", name=name)
    if not all(map(_stays, path.rglob("*"))):
        raise LendwoodError("workbench.leads_out", name=name)
    return path


def _is_fit(name: str) -> bool:
    parts = name.split("/")
    return not any(_UNFIT.search(part) or len(part.encode()) > 200 for part in parts)


def _stays(path: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(Path.cwd().resolve())


def free_name(wanted: str, is_taken: Callable[[str], bool]) -> str:
    """`model.lendwood`, or else `model-2.lendwood`, and so on."""
    suffix = PurePosixPath(wanted).suffix
    numbered = (f"{wanted.removesuffix(suffix)}-{n}{suffix}" for n in count(2))
    return wanted if not is_taken(wanted) else next(n for n in numbered if not is_taken(n))


def stored(kinds: Collection[str]) -> list[Stored]:
    """The newest first."""
    found = (each for each in map(described, islice(_names(), MOST_FILES)) if each)
    return sorted((f for f in found if f.kind in kinds), key=lambda f: f.changed, reverse=True)


def _names() -> Iterator[str]:
    for parent, folders, files in os.walk("."):
        folders[:] = sorted(filter(_is_fit, folders))
        for path in (Path(parent, file) for file in sorted(files)):
            if path.suffix.lower() in KINDS and _is_fit(path.as_posix()) and _stays(path):
                yield path.as_posix()


def described(name: str) -> Stored | None:
    path = Path(name)
    try:
        status, kind = path.stat(), KINDS.get(path.suffix.lower(), "")
        kind = _table_kind(name) if path.suffix.lower() in EXTENSIONS and path.is_file() else kind
    except OSError, LendwoodError:  # it has just gone, or may not be read
        return None
    return Stored(name, kind, status.st_size, datetime.fromtimestamp(status.st_mtime))


def while_unchanged[Found](most: int) -> Callable[[Callable[..., Found]], Callable[..., Found]]:
    """Remember what a function of a file's name returns, until that file changes."""

    def decorate(read: Callable[..., Found]) -> Callable[..., Found]:
        remembered = lru_cache(most)(lambda _, *given: read(*given))

        @wraps(read)
        def reader(name: str, *more: Any) -> Found:
            status = existing(name).stat()
            return remembered((status.st_ino, status.st_mtime_ns, status.st_size), name, *more)

        return reader

    return decorate


@while_unchanged(MOST_FILES)
def _table_kind(name: str) -> str:
    found = (k for k, marks in _RESULTS.items() if table_output(name, marks).is_ours(Path(name)))
    return next(found, "table")


@while_unchanged(MOST_FILES)
def checksum(name: str) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@while_unchanged(32)
def model_in(name: str) -> CreditModel:
    return load(name)


@while_unchanged(2)
def table_in(name: str, options: ReadOptions, keep_text: bool) -> Table:
    return read_table(name, options, keep_text=keep_text)
