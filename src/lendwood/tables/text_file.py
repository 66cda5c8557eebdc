"""Text files, gzipped or not, in the encodings that spreadsheets write."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from lendwood.tables import limits
from lendwood.wording.messages import LendwoodError

_ENCODINGS = ("ascii", "utf-8", "utf-16", "utf-16-le", "gb18030", "cp1252")
_SAMPLE_BYTES = 200_000


def find_encoding(path: Path) -> str:
    import chardet

    with _open_bytes(path) as raw:
        found = chardet.detect(
            raw.read(_SAMPLE_BYTES),
            include_encodings=_ENCODINGS,
            compat_names=False,
            no_match_encoding="utf-8",
        )
    return (found["encoding"] or "utf-8").replace("ascii", "utf-8")


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file as text, with every kind of line end read as a line feed."""
    with _open_bytes(path) as raw:
        try:
            stream = io.TextIOWrapper(raw, encoding)  # type: ignore[type-var]
        except LookupError:
            raise LendwoodError("tables.no_such_encoding", encoding=encoding) from None
        try:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream
        except UnicodeError:
            raise LendwoodError("tables.wrong_encoding", path=path, encoding=encoding) from None


def read_line(stream: TextIO, path: Path) -> str:
    line = stream.readline(limits.LINE_CHARACTERS + 1)
    limits.check(path, len(line), limits.LINE_CHARACTERS, "line")
    return line


def read_lines(stream: TextIO, path: Path) -> Iterator[str]:
    return iter(lambda: read_line(stream, path), "")


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def check_gzip(path: Path) -> None:
    """Measure a gzipped file by unpacking it, since the size that it declares wraps at 4 GB."""
    with _open_bytes(path) as raw:
        while isinstance(raw, gzip.GzipFile) and raw.read(1 << 22):
            limits.check_unpacked(path, raw.tell(), path.stat().st_size)


@contextmanager
def _open_bytes(path: Path) -> Iterator[io.BufferedIOBase]:
    with path.open("rb") as raw:
        try:
            yield gzip.GzipFile(fileobj=raw) if is_gzip(path) else raw
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise LendwoodError("tables.bad_gzip", path=path, error=str(error)) from None
