"""How an option is declared, and what is checked of every option."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from decimal import Decimal
from functools import cache, cached_property
from inspect import get_annotations
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args, get_origin

from lendwood.wording.messages import LendwoodError, Message, Option
from lendwood.wording.words import Words

Source = Any  # a path, a pandas or polars frame, a dict of columns or a list of records
File = str | Path
Names = str | Iterable[str] | None
Pairs = Mapping[str, Any] | Iterable[str] | None  # or texts like KEY=VALUE
_BOUNDS = {"least": operator.ge, "above": operator.gt, "most": operator.le, "below": operator.lt}


@dataclass(frozen=True)
class Rule:
    """What an option takes, beyond its type."""

    value: str = ""  # stands for the value in help, as COL or FILE
    among: Mapping[str, str] = field(default_factory=dict)  # each spelling, and what it means
    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None
    methods: tuple[str, ...] = ()  # the only ones that heed it


def option(default: Any = None, value: str = "", among: Iterable[str] = (), **rule: Any) -> Any:
    """Declare a field that every door offers. Its label and help are in options.toml."""
    meanings = among if isinstance(among, Mapping) else {word: word for word in among}
    return field(default=default, metadata={"rule": Rule(value, meanings, **rule)})


@dataclass(frozen=True)
class Declared:
    """A field of a request, as a door needs to know it."""

    name: str
    annotation: Any
    default: Any  # MISSING if it is required
    rule: Rule | None  # None for an input, which is given by position, and for a callable
    owner: str  # the command whose own help it may have

    @cached_property
    def kind(self) -> type:
        """bool, int, float or str: that of one value."""
        leaves = _leaves(self.annotation)
        return next((kind for kind in (str, float, int, bool) if kind in leaves), str)

    @cached_property
    def is_repeatable(self) -> bool:
        return Iterable in _leaves(self.annotation)

    @property
    def choices(self) -> list[str]:
        return [word for word in self.rule.among if word[0].isalpha()] if self.rule else []

    @cached_property
    def is_file(self) -> bool:
        return self.annotation in (File, File | None)

    @cached_property
    def is_callable(self) -> bool:
        return Callable in _leaves(self.annotation)

    def help(self, t: Words) -> str:
        own, common = f"options.{self.owner}.{self.name}", f"options.{self.name}.help"
        sentences = [t(own if t.find(own) else common)]
        if self.default not in (None, MISSING, ()) and self.kind is not bool:
            sentences.append(t("options.default", values=listed(self.default)))
        return t("terms.separator.sentences").join(sentences)


def _leaves(annotation: Any) -> set[Any]:
    origin = get_origin(annotation)
    inner = () if origin is Callable else get_args(annotation)
    return {origin or annotation}.union(*map(_leaves, inner))


def declared(options: type[Options]) -> tuple[Declared, ...]:
    """A class's own fields first, and then those of each group that it takes in."""
    return _declared(cast(Any, options))


@cache
def _declared(options: Any) -> tuple[Declared, ...]:
    found = {entry.name: entry for entry in fields(options)}
    names = dict.fromkeys(name for base in options.__mro__ for name in get_annotations(base))
    owner = getattr(options, "command", "")
    return tuple(
        Declared(
            name, found[name].type, found[name].default, found[name].metadata.get("rule"), owner
        )
        for name in names
        if name in found
    )


def listed(given: Any) -> list[Any]:
    """The values of a repeatable option, which Python may give alone."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def read_pairs(pairs: Pairs, name: str, example: str) -> list[tuple[str, str]]:
    if isinstance(pairs, Mapping):
        return [(key, str(value)) for key, value in pairs.items()]
    texts = list(map(str, listed(pairs)))
    for text in texts:
        if "=" not in text:
            raise LendwoodError("options.not_a_pair", example=Option(name, example), text=text)
    return [(key.strip(), value.strip()) for key, _, value in (t.partition("=") for t in texts)]


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, checked as it is made. None is an option's default, or off."""

    def __post_init__(self) -> None:
        for entry in declared(type(self)):
            _check_use(entry, getattr(self, entry.name))
            if entry.rule:
                object.__setattr__(self, entry.name, _checked(entry, getattr(self, entry.name)))
        self.check()

    def check(self) -> None:
        """Refuse options that do not go together."""

    @classmethod
    def completed(cls, keywords: dict[str, Any]) -> dict[str, Any]:
        """The caller's keywords, with any that they stand for."""
        return keywords

    def part[Part: Options](self, group: type[Part], **changes: Any) -> Part:
        """The options that `group` shares with these, without the data that a request holds."""
        shared = {e.name: getattr(self, e.name) for e in declared(group) if hasattr(self, e.name)}
        return group(**shared | changes)


def _check_use(entry: Declared, given: Any) -> None:
    if given is None and entry.default is not MISSING:
        return
    if entry.is_callable and not callable(given):
        raise LendwoodError("options.not_callable", option=Option(entry.name), value=given)
    if entry.is_file and given is not None and not isinstance(given, str | PathLike):
        raise LendwoodError("options.not_a_path", option=Option(entry.name), value=given)
    if given is None and (entry.rule or entry.is_file):
        raise LendwoodError("options.required", option=Option(entry.name))


def _checked(entry: Declared, given: Any) -> Any:
    if given is None:
        return False if entry.kind is bool else entry.default
    if not entry.is_repeatable or isinstance(given, Mapping) or hasattr(given, "columns"):
        return _checked_value(entry, given)
    values = listed(given)
    if entry.rule and entry.rule.among:
        values = [word for value in values for word in str(value).split(",")]
    return tuple(_checked_value(entry, value) for value in values) or entry.default


def _checked_value(entry: Declared, value: Any) -> Any:
    rule, kind, name = entry.rule or Rule(), entry.kind, Option(entry.name)
    if rule.among:
        if (meaning := rule.among.get(str(value).strip().lower())) is None:
            raise LendwoodError(
                "options.not_among", option=name, choices=entry.choices, value=value
            )
        return meaning
    if kind is str:
        return value
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    value = float(value) if isinstance(value, Decimal) else value
    if not (
        value in (0, 1) if kind is bool else isinstance(value, Integral if kind is int else Real)
    ):
        raise LendwoodError(f"options.not_{kind.__name__}", option=name, value=value)
    bounds = {word: bound for word in _BOUNDS if (bound := getattr(rule, word)) is not None}
    if not all(_BOUNDS[word](value, bound) for word, bound in bounds.items()):
        is_percent = kind is float and 1 < value <= 100 and max(bounds.values()) == 1
        raise LendwoodError(
            "options.out_of_bounds",
            option=name,
            bounds=[Message(f"options.bound.{word}", bound=b) for word, b in bounds.items()],
            value=str(value).removesuffix(".0"),
            hint=Message("options.as_share", value=value, share=value / 100) if is_percent else "",
        )
    return kind(value)
