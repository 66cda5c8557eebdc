"""How a result shows itself at a prompt and in a notebook."""

from importlib import import_module
from typing import Any

from lendwood.wording.messages import labelled


class Displayed:
    def _repr_html_(self) -> str:
        # The one call upward: a notebook asks the result, and only report/ can draw it.
        return str(import_module("lendwood.report.notebook").summary(self))


class Concluded(Displayed):
    """A result with a `verdict` and `findings`."""

    def __repr__(self: Any) -> str:
        lines = [("verdict", self.verdict), *((found.level, found) for found in self.findings)]
        return "\n".join(str(labelled(level, text)) for level, text in lines)
