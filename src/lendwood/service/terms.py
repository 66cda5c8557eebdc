"""How the service's users name an option: by a query parameter, or by its label on the page."""

from lendwood.wording.messages import speaking, words
from lendwood.wording.words import Door, Words

PAGE_HEADER = "x-lendwood-page"  # the page sends it with each request


class Query(Door):
    def option(self, t: Words, name: str, value: str) -> str:
        return f"?{name}={value.lower() if value in ('True', 'False') else value}"


class Page(Door):
    def __init__(self) -> None:
        self.named: list[str] = []

    def option(self, t: Words, name: str, value: str) -> str:
        self.named.append(name)
        label = t(f"options.{name}.label")
        if value in ("", "True"):
            return t("officer.field", label=label)
        return t("officer.field_value", label=label, value=t.term("choice", value))

    def command(self, name: str) -> str:
        t = words()
        return t("officer.field", label=t.find(f"workbench.do.{name}") or name)


def worded_for_page(error: Exception) -> tuple[str, list[str]]:
    """An error's text and the options that it names, so that it can stand beside one of them."""
    with speaking(door=(door := Page())):
        return str(getattr(error, "message", error)), door.named
