"""How the service's users name an option: by a query parameter, or by its label on the page."""

from lendwood.wording.words import Door, Words

PAGE_HEADER = "x-lendwood-page"  # the page sends it with each request


class Query(Door):
    def option(self, t: Words, name: str, value: str) -> str:
        return f"?{name}={value.lower() if value in ('True', 'False') else value}"


class Page(Door):
    def option(self, t: Words, name: str, value: str) -> str:
        label = t(f"options.{name}.label")
        if value in ("", "True"):
            return t("officer.field", label=label)
        return t("officer.field_value", label=label, value=t.term("choice", value))
