"""Cross-validate the methods side by side, as the paper does."""

from lendwood.methods.settings import Settings
from lendwood.report.comparison import write_comparison_report
from lendwood.report.page import report_output
from lendwood.requests.commands import CompareRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.requests.modelling import IN_SUBSPACES
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs, together
from lendwood.runtime.parallel import threads
from lendwood.studies.comparison.comparison import compare_methods
from lendwood.studies.comparison.results import Comparison
from lendwood.tables.write import check_rows, table_output, write_table
from lendwood.workflows.learning import read_material


@takes(CompareRequest)
def compare(request: CompareRequest) -> Comparison:
    """Run the paper's experiment, with the default model and the scorecard beside its four.

    Returns
    -------
    Comparison
    """
    predictions = table_output(request.predictions, ("row", "risky", "method", "rate", "repeat"))
    check_outputs(
        [predictions, report_output(request.report, "comparison")],
        [request.data],
        request.overwrite,
    )
    with threads(request.n_jobs), on_cluster(request.scheduler):
        dataset, leaks, directions = read_material(request, as_declared=request.weka)
        entrants = [
            request.part(Settings, method=name, rate=rate, directions=directions)
            for name in request.methods
            for rate in (sorted(set(listed(request.rate))) if name in IN_SUBSPACES else [None])
        ]
        check_rows(request.predictions, [len(dataset) * len(entrants) * request.repeats])
        result = compare_methods(dataset, entrants, request, leaks)
    with together():
        if request.predictions is not None:
            write_table(result.predictions, request.predictions)
        if request.report is not None:
            write_comparison_report(result, request.report)
    request.sound([result.verdict, *result.findings])
    return result
