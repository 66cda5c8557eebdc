"""The table of indicators: the paper's Table 1, and what statements, chains and invoices add."""

import numpy as np
import polars as pl

from lendwood.accounts.currencies import are_foreign
from lendwood.accounts.flags import RowFlags
from lendwood.accounts.links import chain_default_share, links_in_force
from lendwood.accounts.records import Records
from lendwood.accounts.statements import formulas
from lendwood.accounts.statements.further import further_formulas, trends
from lendwood.accounts.statements.history import History, View
from lendwood.accounts.statements.working import work_out
from lendwood.model.glossary import PAPERS
from lendwood.runtime.arrays import Floats

_STALE_MONTHS, _OWN_STALE_MONTHS = 12, 18
_DIGITS = 12  # of a ledger's sums, whose last ones would depend on the order of its rows


def indicator_table(
    records: Records, rows: pl.DataFrame, flags: RowFlags, paper: bool
) -> pl.DataFrame:
    """`firm`, `period`, `core`, R1 to R18 if there are statements, and unless `paper` the rest."""
    history, links = records.history, records.links
    table = rows.select("firm", "period")
    further: dict[str, Floats] = {}
    if links is not None:
        table = table.hstack(links_in_force(rows, links, flags, all_scores=history is not None))
    cores = table.get_column("core", default=None)
    if history:
        own, further = _of_statements(history, rows, cores, flags, paper)
        table = table.hstack(_series(own))
        blanks = {"core": pl.lit(None, pl.String)} | dict.fromkeys(PAPERS, pl.lit(None, pl.Float64))
        table = table.select(
            "firm",
            "period",
            *(name if name in table else blank.alias(name) for name, blank in blanks.items()),
        )
    if paper:
        return table
    if links is not None:
        share, cause = np.full(len(rows), np.nan), "no_events"
        if records.events is not None:
            share, cause = chain_default_share(table, links, records.events), "no_other_suppliers"
        flags.add("chain_default_share", cause, np.isnan(share))
        further["chain_default_share"] = share
    table = table.with_columns(*_series(further))
    if records.sales:
        from lendwood.accounts.ledgers.indicators import ledger_indicators  # which loads Numba

        found = _series(ledger_indicators(rows, cores, records.sales, records.purchases, flags))
        table = table.hstack(found.select(pl.all().round_sig_figs(_DIGITS)))
    for name, by_firm in records.currencies.items():
        if name in table and len(set(by_firm.values())) > 1:
            is_foreign = are_foreign(table["firm"], by_firm)
            flags.add(name, "foreign", is_foreign)
            table = table.with_columns(table[name].set(pl.Series(is_foreign), None))
    return table


def _of_statements(
    history: History, rows: pl.DataFrame, cores: pl.Series | None, flags: RowFlags, paper: bool
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The paper's indicators, and the further ones."""
    own = View(history, rows["key"].to_numpy(), rows["known_on"].to_numpy())
    months = rows["month"].to_numpy()
    codes = work_out(formulas.OF_THE_SME, own, flags)
    if history.closing["published"].is_not_null().any():
        flags.add("period", "undated", own.undated())
    flags.add("period", "redated", own.redated())
    flags.add("period", "jump", own.has_jumped)
    flags.add("R1-R8, R14, R15", "no_statement", ~own.present)
    flags.add("R1-R8, R14, R15", "stale", own.months_before(months) > _OWN_STALE_MONTHS)
    if cores is None:
        flags.add("R9-R13, R16-R18", "no_links", own.present)
    else:
        codes |= _of_the_core(own, cores, months, flags)
    if paper:
        return codes, {}
    further = work_out(further_formulas(history), own, flags)
    return codes, further | trends(own, codes | further, flags)


def _of_the_core(
    own: View, cores: pl.Series, months: np.ndarray, flags: RowFlags
) -> dict[str, Floats]:
    core = View(own.history, own.history.latest_keys(cores, months, own.known_on), own.known_on)
    causes = {
        "core_absent": (cores.is_not_null().to_numpy() & ~core.present),
        "core_stale": (core.months_before(months) > _STALE_MONTHS),
        "core_undated": core.undated() & ~own.undated() & own.present,
    }
    for cause, where in causes.items():
        flags.add("R10, R11, R12", cause, where)
    return work_out(formulas.OF_THE_CORE, core, flags)


def _series(indicators: dict[str, Floats]) -> pl.DataFrame:
    return pl.DataFrame(indicators, nan_to_null=True)
