"""The layouts in headers.toml: for each field, the headers that name it."""

import tomllib
from importlib.resources import files

from lendwood.schema.names import FIRM_NAMES, PERIOD_NAMES

Headers = dict[str, tuple[str, ...]]
_TABLES = tomllib.loads(files(__package__).joinpath("headers.toml").read_text("utf-8"))
_SHARED: Headers = {"firm": FIRM_NAMES, "period": PERIOD_NAMES}


def _headers(text: str) -> tuple[str, ...]:
    each = (_shared(word[1:]) if word[0] == "@" else [word] for word in text.split())
    return tuple(header for headers in each for header in headers)


def _shared(name: str) -> tuple[str, ...]:
    return _SHARED.get(name) or _headers(_TABLES["shared"][name])


def _layout(*names: str) -> Headers:
    return {field: _headers(text) for name in names for field, text in _TABLES[name].items()}


BALANCES, FLOWS = _layout("balances"), _layout("flows")
ITEMS = BALANCES | FLOWS
STATEMENTS, FORMS = _layout("statements") | ITEMS, _layout("forms")
LINKS, EVENTS, OUTCOMES = map(_layout, ("links", "events", "outcomes"))
_SHARES = "pd", "core_pd", "guarantee", "lgd", "pd_at_origination", "rate"  # perhaps as percents
LOANS = {
    field: tuple(
        name + sign for name in names for sign in ("", "(%)", "%")[: 3 if field in _SHARES else 1]
    )
    for field, names in _layout("loans").items()
}
LENT = LOANS | {  # what is lent now holds no hindsight
    "in_default": (*LOANS["in_default"], *_shared("outcome"), "loan_status"),
    "loan_class": (*LOANS["loan_class"], "stage"),
}
APPLICATIONS = LOANS | _layout("applications")
SALES, PURCHASES = _layout("sales", "invoices"), _layout("purchases", "invoices")
LISTED_NAMES = _shared("listed_name")
