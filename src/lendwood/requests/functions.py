"""The Python door: a request as a function with real keywords, help and plain errors."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import MISSING
from functools import wraps
from typing import Any, Concatenate

from lendwood.requests.declaration import declared
from lendwood.wording.messages import LendwoodError, did_you_mean, speaking, words


def takes[**Keywords, Asked, Returned](
    request: Callable[Keywords, Asked],
) -> Callable[[Callable[[Asked], Returned]], Callable[Keywords, Returned]]:
    """Make a function of a request into one that takes the request's fields."""
    return lambda run: _function(request, run)


def method_takes[**Keywords, Asked, Owner, Returned](
    request: Callable[Keywords, Asked],
) -> Callable[
    [Callable[[Owner, Asked], Returned]], Callable[Concatenate[Owner, Keywords], Returned]
]:
    return lambda run: _function(request, run)


def _function(request: Any, run: Callable[..., Any]) -> Any:
    own, fields = inspect.signature(run), inspect.signature(request).parameters
    leading = list(own.parameters.values())[:-1]  # a method's `self`
    parameters = sorted((fields[entry.name] for entry in declared(request)), key=lambda p: p.kind)

    @wraps(run)
    def function(*given: Any, **keywords: Any) -> Any:
        with speaking(keywords.get("lang")):
            try:
                asked = _request(request, run.__name__, given[len(leading) :], keywords)
                return run(*given[: len(leading)], asked)
            except LendwoodError as error:
                error.reword()
                raise

    function.__signature__ = own.replace(parameters=[*leading, *parameters])  # type: ignore[attr-defined]
    function.__annotations__ = {p.name: p.annotation for p in parameters}
    function.__doc__ = _docstring(request, inspect.getdoc(run) or "")
    return function


def _request(request: Any, function: str, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    entries = {entry.name: entry for entry in declared(request)}
    for keyword in sorted(keywords.keys() - entries.keys()):
        hint = did_you_mean(keyword, entries)
        raise LendwoodError("options.no_keyword", function=function, keyword=keyword, hint=hint)
    places = request.__match_args__
    if given and entries[places[0]].is_repeatable:
        given = (given,)
    if len(given) > len(places) or keywords.keys() & places[: len(given)]:
        raise LendwoodError("options.by_position", function=function, names=places)
    for name in places[len(given) :]:
        if name not in keywords and entries[name].default is MISSING:
            raise LendwoodError("options.no_input", function=function, name=name)
    return request(*given, **request.completed(keywords))


def _docstring(request: Any, own: str) -> str:
    t, lines = words(), []
    for entry in declared(request):
        choices = entry.choices
        lines.append(entry.name + (f" : {{{', '.join(map(repr, choices))}}}" if choices else ""))
        lines.append(textwrap.indent(textwrap.fill(entry.help(t), 84), "    "))
    summary, _, rest = own.partition("\n\n")
    return "\n".join([summary, "", "Parameters", "----------", *lines, "", rest]).strip()
