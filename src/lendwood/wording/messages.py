"""Notes and errors as data, and the language and door that are in force to word them."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lendwood.wording.catalogue import DEFAULT_LANGUAGE, LANGUAGES
from lendwood.wording.words import Door, Words

LANGUAGE_VARIABLE = "LENDWOOD_LANG"
_asked: ContextVar[tuple[str | None, Door]] = ContextVar("asked", default=(None, Door()))


class Message:
    """The id of a sentence in the catalogue, with its fields. A field may be a message too."""

    def __init__(self, id: str, /, **fields: Any) -> None:
        self.id, self.fields = id, fields

    def worded(self, t: Words) -> str:
        return t(self.id, **self.fields)

    def text(self, lang: str | None = None) -> str:
        with speaking(lang):
            return str(self)

    def __str__(self) -> str:
        return self.worded(words())

    def __repr__(self) -> str:
        return f"<{self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.id)


class Notice(Message):
    """A message that must be heard. A Python caller who keeps no log gets it as a warning."""


class LendwoodWarning(UserWarning):
    """Something that a result does not show by itself, such as rows that were passed over."""


Text = str | Message  # a plain string is the user's own, and is never translated


@dataclass(frozen=True)
class Option:
    """A field that names an option, perhaps with a value, for the door to spell."""

    name: str
    value: str = ""

    def worded(self, t: Words) -> str:
        return t.door.option(t, self.name, self.value)


class LendwoodError(ValueError):
    """Bad input or settings. The message names the cause and, where there is one, the fix."""

    def __init__(self, id: str, /, **fields: Any) -> None:
        # A caller's own code may raise this error, with a sentence in place of an id.
        is_id = re.fullmatch(r"\w+\.[\w.-]+", str(id)) and words().find(id)
        self.message = Message(id, **fields) if is_id else Message("terms.text", text=id)
        self.reword()

    def reword(self) -> None:
        """A door calls this, since another thread or process may have raised the error."""
        self.args = (str(self.message),)

    def __reduce__(self) -> tuple[Any, ...]:
        return _error_of, (self.message,)


def _error_of(message: Message) -> LendwoodError:
    return LendwoodError(message.id, **message.fields)


def did_you_mean(name: str, known: Iterable[str]) -> Text:
    """The nearest of the known names as a hint, or nothing."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return Message("terms.did_you_mean", name=close[0]) if close else ""


def labelled(level: str, text: object) -> Message:
    return Message("commands.labelled", label=Message(f"terms.level.{level}"), text=text)


def words(otherwise: str = DEFAULT_LANGUAGE) -> Words:
    """The language that was asked for, in the call or the environment, or else `otherwise`."""
    lang, door = _asked.get()
    return Words(lang or language_of(os.environ.get(LANGUAGE_VARIABLE, "")) or otherwise, door)


@contextmanager
def speaking(lang: str | None = None, door: Door | None = None) -> Iterator[None]:
    """Word messages this way within the block. What is not given stays as it is."""
    outer_lang, outer_door = _asked.get()
    given = lang or outer_lang or os.environ.get(LANGUAGE_VARIABLE)
    token = _asked.set((check_language(given) if given else None, door or outer_door))
    try:
        yield
    finally:
        _asked.reset(token)


def check_language(tag: str) -> str:
    lang = language_of(str(tag))
    if lang is None:
        raise LendwoodError("options.no_language", tag=tag, languages=LANGUAGES)
    return lang


@lru_cache
def language_of(tag: str) -> str | None:
    """`zh-CN` and `zh_CN.UTF-8` are `zh`."""
    lang = re.split(r"[-_.]", tag.strip().lower())[0]
    return lang if lang in LANGUAGES else None
