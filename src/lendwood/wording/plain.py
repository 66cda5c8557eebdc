"""Results as plain JSON values."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from lendwood.wording.messages import Message


def plain(value: Any) -> Any:
    """Dataclasses become objects, messages text, and a number that is not finite null."""
    if isinstance(value, Message):
        return str(value)
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def some_fields(source: object, names: str) -> dict[str, Any]:
    return {name: plain(getattr(source, name)) for name in names.split()}
