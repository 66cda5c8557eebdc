"""From scored loans to the losses of the book."""

from lendwood.book.loans import read_loans
from lendwood.book.portfolio import Portfolio, assess
from lendwood.report.page import report_output
from lendwood.report.portfolio import write_portfolio_report
from lendwood.requests.commands import PortfolioRequest
from lendwood.requests.functions import takes
from lendwood.requests.supply_chain import Assumptions
from lendwood.runtime.outputs import check_outputs, together
from lendwood.runtime.parallel import threads
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import LOANS
from lendwood.tables.read import read_table
from lendwood.tables.write import check_rows, table_output, write_table


@takes(PortfolioRequest)
def portfolio(request: PortfolioRequest) -> Portfolio:
    """Work out what a book of loans can lose when core enterprises share the liability.

    Returns
    -------
    Portfolio
    """
    assumptions, headers = request.part(Assumptions), HeaderMap(request.mapping, LOANS)
    by_loan = table_output(request.output, ("row", "joint_pd", "expected_loss"))
    check_outputs(
        [by_loan, report_output(request.report, "portfolio")], [request.scored], request.overwrite
    )
    columns = headers.find(read_table(request.scored, request), LOANS)
    headers.check_all_seen()
    loans = read_loans(columns, assumptions, request.approved_only)
    check_rows(request.output, [len(loans.frame)])
    request.tell(*loans.notes)
    with threads(request.n_jobs):
        result = assess(loans, assumptions)
    with together():
        if request.output is not None:
            write_table(result.loans, request.output)
        if request.report is not None:
            write_portfolio_report(result, request.report)
    return result
