"""Ids and fields put into words, in one language and in the terms of one door.

A sentence is a Python format string, with these additions:

    {@firm}  {@decimal=point}   an option, as the door spells it
    {$score}                    a command, likewise
    {value:cell}                in quotes, and cut short
    {names:list}  {names:list3} each in quotes; the first 12, or 3, and a count of the rest
    {items:join}  {items:or}    all of them, with that separator; also `and`, `sentences`, `lines`
    {name:column} {name:method} the readable name
    {p:p}                       `= 0.03`, or `< 0.001`
    {count:row|rows}            the first word for 1, and else the second
"""

from dataclasses import dataclass
from string import Formatter
from typing import Any
from unicodedata import east_asian_width

from lendwood.wording.catalogue import entries

_SEPARATORS = ("join", "and", "or", "sentences", "lines")
_MOST_LISTED, _LONGEST_CELL = 12, 60


class Door:
    """How users name options and commands. This one is Python's."""

    def option(self, t: Words, name: str, value: str) -> str:
        is_bare = value in ("", "True", "False") or value.replace(".", "", 1).isdigit()
        return f"{name}={value}" if is_bare else f'{name}="{value}"'

    def command(self, name: str) -> str:
        return f"lendwood.{name}"


@dataclass(frozen=True)
class Words:
    lang: str
    door: Door
    topics: tuple[str, ...] = ()  # where a page's short ids are looked for first

    def __call__(self, id: str, /, **fields: Any) -> str:
        sentence = self.find(id)
        if sentence is None:
            raise KeyError(id)
        said = ""
        for text, name, form, quote in Formatter().parse(sentence):
            field = "" if name is None else self._field(name, form or "", quote, fields)
            # Chinese sets a field off with spaces, which it needs only if the field is not Chinese.
            if text.startswith(" ") and _are_wide(said[-1:], (text[1:] + field)[:1]):
                text = text[1:]
            if text.endswith(" ") and _are_wide(text[-2:-1], field[:1]):
                text = text[:-1]
            said += text + field
        return said

    def find(self, id: str) -> str | None:
        for whole in (*(f"{topic}.{id}" for topic in self.topics), id):
            if (sentence := entries(self.lang, whole.partition(".")[0]).get(whole)) is not None:
                return sentence
        return None

    def say(self, value: Any) -> str:
        """A message or an option in words. Anything else, such as a user's text, stays as it is."""
        return str(value.worded(self) if hasattr(value, "worded") else value)

    def term(self, kind: str, code: str) -> str:
        """The words for a code in a result. One that has none, such as a user's own, stays."""
        return self.find(f"terms.{kind}.{code}") or code

    def column(self, name: str) -> str:
        """`R1` becomes `Current ratio (R1)`. Any other column keeps its name."""
        title = self.find(f"terms.indicator.{name}")
        is_plain = not title or title.casefold() == name
        return name if is_plain else self("terms.titled", title=title, name=name)

    def _field(self, name: str, form: str, quote: str | None, fields: dict[str, Any]) -> str:
        if name.startswith("@"):
            option, _, given = name[1:].partition("=")
            return self.door.option(self, option, given)
        if name.startswith("$"):
            return self.door.command(name[1:])
        value = fields[name]
        if quote:
            return repr(str(value))
        if form == "cell":
            text = str(value)
            return repr(text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "...")
        if form.startswith("list"):
            return self._listing(list(value), int(form[4:] or _MOST_LISTED))
        if form in _SEPARATORS:
            texts = list(map(self.say, value))
            if form in ("and", "or") and len(texts) > 2:
                texts[:-1] = [self("terms.separator.join").join(texts[:-1])]
            return self(f"terms.separator.{form}").join(texts)
        if form == "p":
            return "< 0.001" if value < 0.001 else f"= {value:.2g}"
        if form == "column":
            return self.column(value)
        if form == "method":
            return self.term(form, value)
        if "|" in form:
            return form.split("|")[bool(value != 1)]
        return format(value, form) if form else self.say(value)

    def _listing(self, names: list[Any], most: int) -> str:
        shown = self("terms.separator.join").join(repr(str(name)) for name in names[:most])
        more = len(names) - most
        return self("terms.and_more", shown=shown, count=more) if more > 0 else shown


def _are_wide(*characters: str) -> bool:
    return all(each and east_asian_width(each) in "WF" for each in characters)
