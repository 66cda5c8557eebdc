"""The model file's container: named arrays and one JSON document, versioned and checksummed.

It is a safetensors file, so opening one runs no code. docs/model-file.md gives the layout.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from lendwood.wording.errors import LendwoodError

VERSION = 1
LARGEST_FILE = 2**31
ID_LENGTH = 12
_KEY = "lendwood"
_OPENING = b'{"__metadata__":{"lendwood":'
_BLANK = "0" * 64  # stands in for the checksum while that is worked out


def to_bytes(document: Mapping[str, Any], arrays: Mapping[str, Any]) -> tuple[bytes, str]:
    """The file's content, and the model's id."""
    envelope = {"version": VERSION, "sha256": _BLANK, "model": document}
    text = json.dumps(envelope, separators=(",", ":"), allow_nan=False)
    # safetensors writes a strided array wrongly, and says nothing.
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    content = safetensors.numpy.save(contiguous, metadata={_KEY: text})
    checksum = hashlib.sha256(content).hexdigest()
    return content.replace(_BLANK.encode(), checksum.encode(), 1), checksum[:ID_LENGTH]


def read(path: Path) -> tuple[Any, dict[str, Any], str]:
    """The document, the arrays and the model's id."""
    content = _content(path)
    try:
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        envelope = json.loads(header["__metadata__"][_KEY])
        version, checksum = int(envelope["version"]), str(envelope["sha256"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise damaged(path, "its header cannot be read") from error
    if version > VERSION:
        raise LendwoodError(
            f"{path} is a model file of version {version}, and this Lendwood reads up to version "
            f"{VERSION}. Install a newer Lendwood."
        )
    blanked = content.replace(checksum.encode(errors="replace"), _BLANK.encode(), 1)
    if hashlib.sha256(blanked).hexdigest() != checksum:
        raise damaged(path, "its checksum does not match")
    try:
        return envelope["model"], safetensors.numpy.load(content), checksum[:ID_LENGTH]
    except (SafetensorError, LookupError, TypeError) as error:
        raise damaged(path, "its arrays cannot be read") from error


def damaged(path: Path, cause: str) -> LendwoodError:
    return LendwoodError(f"The model file {path} is damaged: {cause}. Restore it or train again.")


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise LendwoodError(f"There is no model file {path}.")
    with path.open("rb") as file:
        start = file.read(8 + len(_OPENING))
    if start[8:] != _OPENING:
        raise LendwoodError(
            f"{path} is not a Lendwood model file, or is damaged. `lendwood train` writes one."
        )
    if path.stat().st_size > LARGEST_FILE:
        raise LendwoodError(f"{path} is over the limit of 2 GB for a model file.")
    return path.read_bytes()
