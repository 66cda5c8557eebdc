"""From scored loans to the losses, provisions and capital of the book."""

from functools import partial

from lendwood.book.loans import read_loans
from lendwood.book.portfolio import Portfolio, assess
from lendwood.report.page import report_output
from lendwood.report.portfolio import write_portfolio_report
from lendwood.requests.commands import PortfolioRequest
from lendwood.requests.functions import takes
from lendwood.requests.lending import Assumptions
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.schema.headers import LOANS
from lendwood.tables.read import read_table
from lendwood.tables.write import check_rows, table_output
from lendwood.workflows.loan_table import account_of, read_fields, write_results


@takes(PortfolioRequest)
def portfolio(request: PortfolioRequest) -> Portfolio:
    """Work out a book's losses, provisions and capital, with stress tests.

    Returns
    -------
    Portfolio
    """
    assumptions = request.part(Assumptions)
    by_loan = table_output(request.output, ("row", "joint_pd", "expected_loss"))
    check_outputs(
        [by_loan, report_output(request.report, "portfolio")],
        [request.scored, request.policy],
        request.overwrite,
    )
    (columns,) = read_fields(request, (read_table(request.scored, request), LOANS))
    loans = read_loans(columns, assumptions, request.approved_only)
    check_rows(request.output, [len(loans.frame)])
    request.tell(*loans.notes, account_of(columns))
    with threads(request.n_jobs):
        result = assess(loans, assumptions)
    write_results(request, result.loans, partial(write_portfolio_report, result))
    return result
