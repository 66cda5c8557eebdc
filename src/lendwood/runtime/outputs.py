"""Output files that appear whole or not at all, and never replace an input."""

import atexit
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lendwood.wording.messages import LendwoodError

_drafts: set[Path] = set()


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would lose data.

    Inputs that are not paths, such as data frames, are passed over.
    """
    sources = [Path(source) for source in inputs if isinstance(source, str | Path)]
    taken: set[Path] = set()
    for output in (Path(output) for output in outputs if output is not None):
        if output.is_dir():
            raise LendwoodError("runtime.is_folder", output=output)
        if not output.parent.is_dir():
            raise LendwoodError("runtime.no_folder", output=output, folder=output.parent)
        if output.exists() and any(s.exists() and s.samefile(output) for s in sources):
            raise LendwoodError("runtime.is_input", output=output)
        if output.resolve() in taken:
            raise LendwoodError("runtime.named_twice", output=output)
        taken.add(output.resolve())


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise LendwoodError("runtime.not_ordinary", path=path)
    draft = target.with_name(f".lendwood-{secrets.token_hex(6)}{target.suffix}")
    _drafts.add(draft)
    try:
        # A private file stays private when it is replaced.
        draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
    except OSError as error:
        raise LendwoodError("runtime.cannot_write", path=path, cause=error.strerror) from error
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


@atexit.register
def discard_drafts() -> None:
    """Remove unfinished drafts, and work folders whose names start with theirs.

    polars 2 raises KeyboardInterrupt twice for one Ctrl-C, and the second can cut a cleanup short.
    """
    for draft in list(_drafts):
        draft.unlink(missing_ok=True)
        for folder in draft.parent.glob(f"{draft.stem}*"):
            shutil.rmtree(folder, ignore_errors=True)
