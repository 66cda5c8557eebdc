"""Each version of the file has its own reader. Only the newest has a writer."""

from pathlib import Path

from lendwood.model.file import container, version_1, version_2
from lendwood.model.file.soundness import check_parts
from lendwood.model.parts import ModelParts
from lendwood.wording.messages import LendwoodError

READERS = {1: version_1.read, 2: version_2.read}
NEWEST = max(READERS)


def to_bytes(parts: ModelParts) -> tuple[bytes, str]:
    """The file's content, and the model's id."""
    return container.to_bytes(NEWEST, *version_2.write(parts))


def read_model(path: Path) -> tuple[ModelParts, str]:
    version, document, arrays, model_id = container.read(path, NEWEST)
    try:
        parts = READERS[version](document, arrays)
        check_parts(parts)
    except LendwoodError as error:
        raise LendwoodError("model.unusable", path=path, problem=error.message) from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise container.damaged(path, "content") from error
    return parts, model_id
