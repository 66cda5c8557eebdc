"""How the command line spells options and commands."""

import shlex

from lendwood.wording.words import Door, Words

_SHORTER = {"n_jobs": "jobs", "mapping": "map", "rating_pds": "rating_pd"}


class Terminal(Door):
    def option(self, t: Words, name: str, value: str) -> str:
        return flag(name) if value in ("", "True") else f"{flag(name)} {shlex.quote(value)}"

    def command(self, name: str) -> str:
        return f"`lendwood {name}`"


def flag(name: str) -> str:
    return "--" + _SHORTER.get(name, name).replace("_", "-")
