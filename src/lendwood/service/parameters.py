"""A group of options as the query parameters of a route."""

import inspect
from typing import Annotated, Any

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
    # The request checks the choice, and words its refusal as in every other door.
    kind: Any = list[str] if entry.is_repeatable else entry.kind
    choices: dict[str, Any] = {"enum": entry.choices} if entry.choices else {}
    annotation = Annotated[
        kind | None, Query(description=entry.help(words()), json_schema_extra=choices)
    ]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(entry.name, keyword, default=entry.default, annotation=annotation)
