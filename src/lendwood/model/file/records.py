"""A mapping between a class's fields and the keys of a stored object, for both directions.

A form says how a value is read: by a function or a `Record`, as it stands if the form is None, or
as a tuple of such if the form is in a list.
"""

from typing import Any


class Record:
    """For each field of `kind`, its key and its form."""

    def __init__(self, kind: type, /, **keys: tuple[str, Any]) -> None:
        self.kind, self.keys = kind, keys

    def __call__(self, stored: Any, **others: Any) -> Any:
        fields = {name: read_as(form, stored[key]) for name, (key, form) in self.keys.items()}
        return self.kind(**fields, **others)

    def but(self, **keys: tuple[str, Any]) -> Record:
        """The same, with these keys added or changed."""
        return Record(self.kind, **self.keys | keys)

    def write(self, value: Any) -> dict[str, Any]:
        return {key: _write(form, getattr(value, name)) for name, (key, form) in self.keys.items()}


def read_as(form: Any, stored: Any) -> Any:
    if not isinstance(form, list):
        return stored if form is None else form(stored)
    if not isinstance(stored, list):
        raise TypeError
    return tuple(read_as(form[0], item) for item in stored)


def _write(form: Any, value: Any) -> Any:
    if isinstance(form, list):
        return [_write(form[0], item) for item in value]
    return form.write(value) if isinstance(form, Record) else value
