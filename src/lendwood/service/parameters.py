"""A group of options as the query parameters of a route."""

import inspect
from typing import Annotated, Any, Literal

from fastapi import Depends, Query

from lendwood.requests.declaration import Declared, Options, declared
from lendwood.wording.messages import words


def from_query(*groups: type[Options]) -> Any:
    """The annotation of an argument that takes the groups' options, as keywords."""

    async def given(**options: Any) -> dict[str, Any]:
        return options

    entries = [entry for group in groups for entry in declared(group) if entry.rule]
    given.__signature__ = inspect.Signature(list(map(_parameter, entries)))  # type: ignore[attr-defined]
    return Annotated[dict[str, Any], Depends(given)]


def _parameter(entry: Declared) -> inspect.Parameter:
    kind: Any = Literal[*entry.choices] if entry.choices else entry.kind
    kind = list[kind] if entry.is_repeatable else kind
    annotation = Annotated[kind | None, Query(description=entry.help(words()))]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(entry.name, keyword, default=entry.default, annotation=annotation)
