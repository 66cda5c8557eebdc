"""From scored loans to the losses of the book."""

from lendwood.book.loans import read_loans
from lendwood.book.portfolio import Portfolio, assess
from lendwood.report.portfolio import write_portfolio_report
from lendwood.requests.commands import PortfolioRequest
from lendwood.requests.functions import takes
from lendwood.requests.supply_chain import Assumptions
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import LOANS
from lendwood.tables.read import read_table
from lendwood.tables.write import check_extension, write_table


@takes(PortfolioRequest)
def portfolio(request: PortfolioRequest) -> Portfolio:
    """Work out what a book of loans can lose when core enterprises share the liability.

    Returns
    -------
    Portfolio
    """
    assumptions, headers = request.part(Assumptions), HeaderMap(request.mapping, LOANS)
    if request.output is not None:
        check_extension(request.output)
    check_outputs([request.output, request.report], [request.scored])
    columns = headers.find(read_table(request.scored, request), LOANS)
    headers.check_all_seen()
    loans = read_loans(columns, assumptions, request.approved_only)
    request.tell(*loans.notes)
    with threads(request.n_jobs):
        result = assess(loans, assumptions)
    if request.output is not None:
        write_table(result.loans, request.output)
    if request.report is not None:
        write_portfolio_report(result, request.report)
    return result
