"""All that is known of the firms, read and matched by their ids."""

from dataclasses import dataclass

import polars as pl

from lendwood.accounts.currencies import Currencies
from lendwood.accounts.ledgers.reading import Ledger, read_ledger
from lendwood.accounts.owners import firms_of
from lendwood.accounts.relations import read_events, read_links
from lendwood.accounts.sources import Sources
from lendwood.accounts.statements.history import History
from lendwood.accounts.statements.reading import read_statements
from lendwood.requests.commands import IndicatorsRequest
from lendwood.schema.answers import with_kinds
from lendwood.wording.messages import LendwoodError, Notice


@dataclass(frozen=True, eq=False)
class Records:
    firms: pl.Series  # that have statements or sales
    history: History | None
    sales: Ledger | None
    purchases: Ledger | None
    links: pl.DataFrame | None
    events: pl.DataFrame | None
    currencies: dict[str, dict[str, str]]  # for each indicator that is an amount, by firm key


def read_records(sources: Sources, request: IndicatorsRequest) -> Records:
    notes, side = sources.notes, sources.side
    firms, history, ledgers = pl.Series("firm", [], pl.String), None, {}
    of_statements, of_invoices, currencies = Currencies(), Currencies(), {}
    if sources.statements or sources.forms:
        statements = read_statements(sources, request, of_statements, notes)
        currencies["log_assets"] = of_statements.by_firm()
        history = History(statements, request, notes)
        firms = history.closing["firm"].unique(maintain_order=True)
    if "purchases" in sources.ledgers and "sales" not in sources.ledgers:
        raise LendwoodError("accounts.purchases_alone")
    for kind in (kind for kind in ("sales", "purchases") if kind in sources.ledgers):
        tables = sources.ledgers.pop(kind)  # which frees them, once they are read
        names = firms_of([() if request.firm_id or "firm" in each else at for each, at in tables])
        # One ledger without a firm column, beside one firm's other records, is that firm's.
        only = request.firm_id or (firms[0] if len(firms) == 1 == len(set(names)) else None)
        owned = [(each, only or name) for (each, _), name in zip(tables, names, strict=True)]
        ledgers[kind] = ledger = read_ledger(kind, owned, firms, notes)
        for columns, own_firm in owned:
            of_invoices.add_table(columns, own_firm, ["amount" if "amount" in columns else "total"])
        currencies["sales_12m"] = of_invoices.by_firm()
        strangers = ledger.firms.filter(~ledger.firms.is_in(firms.implode())).alias("firm")
        if len(firms) and len(strangers):
            notes.append(Notice(f"accounts.only.{kind}", firms=strangers.to_list()))
        firms = pl.concat([firms, strangers]) if kind == "sales" else firms
    links = (
        read_links(side["links"], firms, history is not None, notes) if "links" in side else None
    )
    events = (
        read_events(with_kinds(side["events"]), firms, request, notes) if "events" in side else None
    )
    return Records(
        firms, history, ledgers.get("sales"), ledgers.get("purchases"), links, events, currencies
    )
