"""From scored loans to the losses of the book."""

from collections.abc import Sequence
from pathlib import Path

from lendwood.book.assumptions import Assumptions
from lendwood.book.loans import rating_name, read_loans
from lendwood.book.portfolio import Portfolio, assess
from lendwood.report.words import Words
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.schema.fields import HeaderMap, Pairs, read_pairs
from lendwood.schema.headers import LOANS
from lendwood.tables.read import ReadOptions, Source, read_table
from lendwood.tables.write import check_extension, write_table
from lendwood.wording.errors import LendwoodError


def portfolio(
    scored: Source,
    *,
    approved_only: bool = False,
    lgd: float = Assumptions.lgd,
    guarantee: float = Assumptions.guarantee,
    economy_correlation: float | None = None,
    chain_correlation: float = Assumptions.chain_correlation,
    rating_pds: Pairs = None,
    confidence: Sequence[float] = Assumptions.confidence,
    scenarios: int = Assumptions.scenarios,
    seed: int = Assumptions.seed,
    mapping: Pairs = None,
    output: str | Path | None = None,
    report: str | Path | None = None,
    lang: str = "en",
    n_jobs: int | None = None,
    **reading: str | None,
) -> Portfolio:
    """Work out what a book of loans can lose when core enterprises share the liability.

    Parameters
    ----------
    scored : path or data frame
        One row a loan: `pd`, `exposure` and, where they apply, `core`, `core_pd` or `core_rating`
        (or `R9`), `guarantee`, `lgd` and `firm`.
    approved_only : bool
        Keep only the loans whose `decision` is "approve".
    lgd, guarantee : float
        The loss given default and the guaranteed share of loans that state none.
    economy_correlation : float, optional
        The share of each firm's risk that comes from the economy. By default, Basel's formula.
    chain_correlation : float
        The share of a supplier's remaining risk that comes from its core enterprise.
    rating_pds : dict, optional
        Changes to the PDs of ratings, such as ``{"AA": 0.002}``.
    confidence : sequence of float
        The levels of the loss and the expected shortfall.
    scenarios, seed : int
        The size and the seed of the simulation.
    mapping : dict, optional
        Other headers, such as ``{"exposure": "Balance"}``.
    output, report : path, optional
        Files to write: the table of loans, and an HTML report in `lang` ("en" or "zh").
    n_jobs : int, optional
        The most threads to use. The result does not depend on it.
    **reading
        `sheet`, `encoding` and `decimal`, as in `ReadOptions`.

    Returns
    -------
    Portfolio
    """
    assumptions = Assumptions(
        lgd=lgd,
        guarantee=guarantee,
        economy_correlation=economy_correlation,
        chain_correlation=chain_correlation,
        rating_pds=_rating_pds(rating_pds),
        confidence=tuple(confidence),
        scenarios=scenarios,
        seed=seed,
    )
    words, headers = Words("portfolio", lang), HeaderMap(mapping, LOANS)
    if output is not None:
        check_extension(output)
    check_outputs([output, report], [scored])
    columns = headers.find(read_table(scored, ReadOptions(**reading)), LOANS)
    headers.check_all_seen()
    with threads(n_jobs):
        result = assess(read_loans(columns, assumptions, approved_only), assumptions)
    if output is not None:
        write_table(result.loans, output)
    if report is not None:
        from lendwood.report.portfolio import write_report

        write_report(report, result, words)
    return result


def _rating_pds(pairs: Pairs) -> dict[str, float]:
    pds = {}
    for rating, pd in read_pairs(pairs, "--rating-pd", "AA=0.002"):
        try:
            pds[rating_name(rating)] = float(pd)
        except ValueError:
            raise LendwoodError(
                f"--rating-pd {rating} needs a PD like 0.002, not {pd!r}."
            ) from None
    return pds
