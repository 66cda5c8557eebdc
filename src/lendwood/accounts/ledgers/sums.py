"""The sums behind a ledger's indicators, for each of some firms and days, in one pass."""

import numpy as np

from lendwood.accounts.ledgers.invoices import UNKNOWN
from lendwood.accounts.ledgers.reading import Ledger
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.kernels import kernel
from lendwood.runtime.parallel import run

SUMS = np.dtype(
    [
        (name, np.float64)
        for names in (
            "net gross invoices voids first_day last_day earlier_net",
            "partners named squares kept earlier_named with_core first_with_core",
            "collected collecting fallen_due lateness open overdue long_overdue told disputed",
        )
        for name in names.split()
    ]
    + [("months", np.float64, 12)]
)
_BLOCK = 10_000


def add_up(ledger: Ledger, firm: Ints, ends: Ints, core: Ints) -> np.ndarray:
    """`ends` has each row's day, and that of one and two years before. Firm -1 has no invoices."""
    sums = np.zeros(len(firm), SUMS)
    invoices = ledger.starts, ledger.partner, ledger.day, ledger.amount, ledger.void
    payments = ledger.due, ledger.settled, ledger.disputed

    def block(start: int) -> None:
        rows, by_partner = slice(start, start + _BLOCK), np.zeros((len(ledger.partners), 2))
        _add_up(*invoices, *payments, firm[rows], ends[rows], core[rows], by_partner, sums[rows])

    run(block, range(0, len(firm), _BLOCK))
    return sums


@kernel
def _add_up(
    starts: Ints, partner: Ints, day: Ints, amount: Floats, void: Bools, due: Ints, settled: Ints,
    disputed: Ints, firm: Ints, ends: Ints, core: Ints, by_partner: Floats, sums: np.ndarray,
) -> None:  # fmt: skip
    for row in range(len(firm)):
        s = sums[row]
        s.first_day = s.last_day = s.first_with_core = np.nan
        if firm[row] < 0:
            continue
        today, year_ago, two_years_ago = ends[row, 0], ends[row, 1], ends[row, 2]
        start = stop = starts[firm[row]]
        while stop < starts[firm[row] + 1] and day[stop] <= today:
            stop += 1
        if stop > start:
            s.first_day = day[start]
        for i in range(start, stop):
            value, is_recent = amount[i], day[i] > year_ago
            if void[i]:
                s.voids += is_recent
                continue
            if day[i] > two_years_ago and partner[i] >= 0:
                by_partner[partner[i], 0 if is_recent else 1] += value
            if is_recent:
                s.net += value
                s.gross += max(value, 0)
                s.invoices += 1
                s.months[(today - day[i]) * 12 // (today - year_ago)] += value
            elif day[i] > two_years_ago:
                s.earlier_net += value
            if value <= 0:
                continue
            s.last_day = day[i]
            if partner[i] == core[row] and core[row] >= 0 and np.isnan(s.first_with_core):
                s.first_with_core = day[i]
            if is_recent and disputed[i] >= 0:
                s.told += value
                s.disputed += value * disputed[i]
            if settled[i] == UNKNOWN:
                continue
            if year_ago < settled[i] <= today:
                s.collected += value
                s.collecting += value * max(settled[i] - day[i], 0)
            if due[i] == UNKNOWN:
                continue
            if year_ago < due[i] <= today:
                s.fallen_due += value
                s.lateness += value * max(min(settled[i], today) - due[i], 0)
            if settled[i] > today:
                s.open += value
                s.overdue += value * (due[i] < today)
                s.long_overdue += value * (due[i] + 90 < today)
        for i in range(start, stop):
            if day[i] > two_years_ago and partner[i] >= 0:
                # A credit note that undoes a sale leaves dust, which is no sale.
                now, before = by_partner[partner[i], 0], max(by_partner[partner[i], 1], 0)
                now = now if now > 1e-9 * s.gross else 0
                by_partner[partner[i], 0] = by_partner[partner[i], 1] = 0
                s.partners += now > 0
                s.named += now
                s.squares += now * now
                s.earlier_named += before
                s.kept += before * (now > 0)
                s.with_core += now * (partner[i] == core[row])
