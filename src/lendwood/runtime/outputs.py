"""Output files that appear whole or not at all, and replace nothing but earlier outputs."""

import atexit
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from lendwood.wording.messages import LendwoodError

_drafts: set[Path] = set()
_waiting: ContextVar[dict[Path, Path] | None] = ContextVar("waiting", default=None)


class Output(NamedTuple):
    path: str | Path | None
    is_ours: Callable[[Path], bool]  # whether a file there is an earlier output of this kind


def is_marked(path: Path, *marks: bytes, within: int = 1 << 16) -> bool:
    """Whether one of the marks is near the start of a file."""
    with path.open("rb") as file:
        start = file.read(within)
    return any(mark in start for mark in marks)


def check_outputs(
    outputs: Iterable[Output], inputs: Iterable[object] = (), overwrite: bool = False
) -> None:
    """Refuse, before any work, outputs that cannot be written or that would lose data.

    Inputs that are not paths, such as data frames, are passed over.
    """
    sources = [Path(source) for source in inputs if isinstance(source, str | Path)]
    taken: set[Path] = set()
    for output, is_ours in ((Path(path), test) for path, test in outputs if path is not None):
        with _writing(output):
            _check_place(output, sources)
            if output.resolve() in taken:
                raise LendwoodError("runtime.named_twice", output=output)
            taken.add(output.resolve())
            _discard(_new_draft(output))
            if output.exists():
                output.open("r+b").close()  # fails if it is read-only, or open in Excel
                if output.stat().st_size and not (overwrite or is_ours(output)):
                    raise LendwoodError("runtime.not_ours", output=output)


def _check_place(output: Path, sources: list[Path]) -> None:
    if output.is_dir():
        raise LendwoodError("runtime.is_folder", output=output)
    if not output.parent.is_dir():
        raise LendwoodError("runtime.no_folder", output=output, folder=output.parent)
    if output.exists() and any(s.exists() and s.samefile(output) for s in sources):
        raise LendwoodError("runtime.is_input", output=output)


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    with together() as waiting:
        with _writing(path):
            draft = _new_draft(Path(path))
        try:
            yield draft
        except BaseException:
            _discard(draft)
            raise
        if target in _drafts:
            draft.replace(target)
            _discard(draft)
        else:
            waiting[draft] = target


@contextmanager
def together() -> Iterator[dict[Path, Path]]:
    """The files that are written within the block all take their places at its end, or none."""
    if (waiting := _waiting.get()) is not None:
        yield waiting
        return
    token = _waiting.set(waiting := {})
    try:
        yield waiting
        _put_in_place(list(waiting.items()))
    finally:
        _waiting.reset(token)
        for draft in waiting:
            _discard(draft)


def _put_in_place(moves: list[tuple[Path, Path]]) -> None:
    if not moves:
        return
    (draft, target), *rest = moves
    earlier = draft.with_name(f".earlier{draft.name}")
    with _writing(target):
        if rest and target.exists():
            target.replace(earlier)
        try:
            draft.replace(target)
            _put_in_place(rest)
        except BaseException:
            if earlier.exists():
                earlier.replace(target)
            elif rest:
                target.unlink(missing_ok=True)
            raise
        earlier.unlink(missing_ok=True)


def _new_draft(path: Path) -> Path:
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise LendwoodError("runtime.not_ordinary", path=path)
    draft = target.with_name(f".lendwood-{os.getpid()}-{secrets.token_hex(6)}{target.suffix}")
    # A private file stays private when it is replaced.
    draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
    _drafts.add(draft)
    return draft


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LendwoodError("runtime.cannot_write", path=path, cause=error.strerror) from error


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _drafts.discard(draft)


@atexit.register
def discard_drafts() -> None:
    """Remove unfinished drafts, and work folders whose names start with theirs.

    polars 2 raises KeyboardInterrupt twice for one Ctrl-C, and the second can cut a cleanup short.
    """
    for folder in {draft.parent for draft in list(_drafts)}:
        sweep_drafts(folder, os.getpid())


def sweep_drafts(folder: Path, process: int) -> None:
    """Remove those of one process, which may have been killed."""
    for draft in folder.glob(f".lendwood-{process}-*"):
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):  # Windows keeps a file that is still open
            draft.unlink()
