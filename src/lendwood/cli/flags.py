"""How the command line spells options and commands."""

import re
import shlex
import sys

from lendwood.wording.words import Door, Words

_SHORTER = {"n_jobs": "jobs", "mapping": "map", "rating_pds": "rating_pd"}


class Terminal(Door):
    def option(self, t: Words, name: str, value: str) -> str:
        return flag(name) if value in ("", "True") else f"{flag(name)} {quoted(value)}"

    def command(self, name: str) -> str:
        return f"`lendwood {name}`"


def flag(name: str) -> str:
    return "--" + _SHORTER.get(name, name).replace("_", "-")


def quoted(word: str) -> str:
    """For this system's shells. cmd.exe knows only double quotes."""
    if re.fullmatch(r"[\w./=:+-]+", word):
        return word
    return '"' + word.replace('"', '""') + '"' if sys.platform == "win32" else shlex.quote(word)
