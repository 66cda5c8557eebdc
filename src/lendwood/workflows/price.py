"""From scored applications to offers."""

from dataclasses import replace
from functools import partial

from lendwood.book.applications import read_applications
from lendwood.book.offers import Offers, make_offers
from lendwood.report.offers import write_offers_report
from lendwood.report.page import report_output
from lendwood.requests.commands import PriceRequest
from lendwood.requests.data import ReadOptions
from lendwood.requests.functions import takes
from lendwood.requests.lending import Pricing
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.schema.headers import APPLICATIONS, LENT
from lendwood.tables.read import read_table
from lendwood.tables.write import check_rows, table_output
from lendwood.workflows.loan_table import account_of, read_fields, write_results


@takes(PriceRequest)
def price(request: PriceRequest) -> Offers:
    """Give each applicant a limit, and the rate that just earns the hurdle.

    Returns
    -------
    Offers
    """
    outputs = (
        table_output(request.output, ("row", "limit", "limited_by")),
        report_output(request.report, "offers"),
    )
    check_outputs(outputs, [request.scored, request.book, request.policy], request.overwrite)
    pricing, tables = request.part(Pricing), [(read_table(request.scored, request), APPLICATIONS)]
    if request.book is not None:
        reading = replace(request.part(ReadOptions), sheet=None)
        tables.append((read_table(request.book, reading), LENT))
    columns, *lent = read_fields(request, *tables)
    applications = read_applications(columns, lent[0] if lent else None, pricing)
    check_rows(request.output, [len(applications.frame)])
    request.tell(*applications.notes, account_of(columns))
    request.tell(*(account_of(each, "book.lent_columns_used") for each in lent))
    with threads(request.n_jobs):
        result = make_offers(applications, pricing)
    write_results(request, result.offers, partial(write_offers_report, result))
    return result
