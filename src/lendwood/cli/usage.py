"""Help pages, and what is said of a mistake in the command line."""

from collections.abc import Iterable

from lendwood.cli.terminal import note, printable, say, wrapped
from lendwood.wording.messages import Message, did_you_mean, labelled, words

MISTAKE = 2  # the exit status
_INDENT = 28


def show_help(usage: str, about: str, sections: dict[str, Iterable[tuple[str, str]]]) -> None:
    t = words()
    say(f"{t('commands.usage', usage=usage)}\n\n{wrapped(about)}")
    for title, entries in sections.items():
        say(f"\n{t(f'commands.{title}')}")
        for name, text in entries:
            gap = (
                f"\n{'':{_INDENT}}" if len(name) > _INDENT - 4 else " " * (_INDENT - 2 - len(name))
            )
            print(f"  {name}{gap}{printable(wrapped(text, _INDENT))}")


def unknown(id: str, name: str, known: Iterable[str]) -> Message:
    return Message(id, name=name, hint=did_you_mean(name, known))


def refuse(message: Message, command: str) -> int:
    note(labelled("error", message))
    note(Message("commands.see_help", command=command))
    return MISTAKE
