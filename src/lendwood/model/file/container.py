"""The model file's container: named arrays and one JSON document, versioned and checksummed.

It is a safetensors file, so opening one runs no code.
docs/reference/model-file.md gives the layout.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from lendwood.runtime.outputs import is_marked
from lendwood.wording.messages import LendwoodError, Message
from lendwood.wording.plain import plain

LARGEST_FILE = 2**31
ID_LENGTH = 12
_KEY = "lendwood"
_OPENING = b'{"__metadata__":{"lendwood":'
_BLANK = "0" * 64  # stands in for the checksum while that is worked out


def to_bytes(
    version: int, document: Mapping[str, Any], arrays: Mapping[str, Any]
) -> tuple[bytes, str]:
    """The file's content, and the model's id."""
    envelope = {"version": version, "sha256": _BLANK, "model": plain(document)}
    text = json.dumps(envelope, separators=(",", ":"), allow_nan=False)
    # safetensors writes a strided array wrongly, and says nothing.
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    content = safetensors.numpy.save(contiguous, metadata={_KEY: text})
    checksum = hashlib.sha256(content).hexdigest()
    return content.replace(_BLANK.encode(), checksum.encode(), 1), checksum[:ID_LENGTH]


def read(path: Path, newest: int) -> tuple[int, Any, dict[str, Any], str]:
    """The version, the document, the arrays and the model's id."""
    content = _content(path)
    try:
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        envelope = json.loads(header["__metadata__"][_KEY])
        version, checksum = int(envelope["version"]), str(envelope["sha256"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise damaged(path, "header") from error
    if version > newest:
        raise LendwoodError("model.newer", path=path, version=version, known=newest)
    blanked = content.replace(checksum.encode(errors="replace"), _BLANK.encode(), 1)
    if hashlib.sha256(blanked).hexdigest() != checksum:
        raise damaged(path, "checksum")
    try:
        return version, envelope["model"], safetensors.numpy.load(content), checksum[:ID_LENGTH]
    except (SafetensorError, LookupError, TypeError) as error:
        raise damaged(path, "arrays") from error


def is_model_file(path: Path) -> bool:
    return is_marked(path, _OPENING, within=8 + len(_OPENING))


def damaged(path: Path, cause: str) -> LendwoodError:
    return LendwoodError("model.damaged", path=path, cause=Message(f"model.damage.{cause}"))


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise LendwoodError("model.no_file", path=path)
    if not is_model_file(path):
        raise LendwoodError("model.not_a_model", path=path)
    if path.stat().st_size > LARGEST_FILE:
        raise LendwoodError("model.too_large", path=path)
    return path.read_bytes()
