"""Check a model against new firms, with or without their outcomes."""

from lendwood.model.credit_model import as_model
from lendwood.report.monitoring import write_monitoring_report
from lendwood.report.page import report_output
from lendwood.requests.commands import MonitorRequest
from lendwood.requests.functions import takes
from lendwood.runtime.outputs import check_outputs
from lendwood.schema.benchmark import read_yardstick
from lendwood.schema.names import find_column
from lendwood.schema.roles import read_scales
from lendwood.studies.later_rows import chosen, read_amounts, read_later
from lendwood.studies.monitoring.monitoring import monitor_book
from lendwood.studies.monitoring.results import Monitoring
from lendwood.tables.read import read_table
from lendwood.wording.messages import speaking, words


@takes(MonitorRequest)
def monitor(request: MonitorRequest) -> Monitoring:
    """Measure drift, grade concentration and migration, and back-test any outcomes.

    Returns
    -------
    Monitoring
        Its `verdict.level` is "good", "warning" or "alarm", and `remedy` says what to do.
    """
    check_outputs(
        [report_output(request.report, "monitoring")],
        [request.model, request.data],
        request.overwrite,
    )
    model, table = as_model(request.model), read_table(request.data, request)
    exposure = chosen(table, request.exposure, "exposure", "exposure")
    yardstick = None
    if column := chosen(table, request.benchmark, "benchmark"):
        scales = {
            find_column(table, name): scale for name, scale in read_scales(request.ordered).items()
        }
        yardstick = read_yardstick(table, column, scales.get(column))
    book = read_later(table, model.schema, request, request.skip_bad_rows, yardstick)
    amounts = read_amounts(table, exposure)[book.dataset.rows] if exposure else None
    request.tell(model.describe(), *book.describe())
    with speaking(words(model.lang).lang):
        result = monitor_book(model, book, amounts, request.correlation)
        if request.report is not None:
            write_monitoring_report(result, request.report)
        request.sound(result.findings)
    return result
