"""Cross-validate the methods side by side, as the paper does."""

from lendwood.methods.settings import Settings
from lendwood.report.comparison import write_comparison_report
from lendwood.requests.commands import CompareRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.requests.modelling import IN_SUBSPACES
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.studies.comparison.comparison import compare_methods
from lendwood.studies.comparison.results import Comparison
from lendwood.tables.write import check_extension, write_table
from lendwood.workflows.learning import read_material


@takes(CompareRequest)
def compare(request: CompareRequest) -> Comparison:
    """Run the paper's experiment, with the default model and the scorecard beside its four.

    Returns
    -------
    Comparison
    """
    check_outputs([request.predictions, request.report], [request.data])
    if request.predictions is not None:
        check_extension(request.predictions)
    with threads(request.n_jobs), on_cluster(request.scheduler):
        dataset, leaks, directions = read_material(request, as_declared=request.weka)
        entrants = [
            request.part(Settings, method=name, rate=rate, directions=directions)
            for name in request.methods
            for rate in (sorted(set(listed(request.rate))) if name in IN_SUBSPACES else [None])
        ]
        result = compare_methods(dataset, entrants, request, leaks)
    if request.predictions is not None:
        write_table(result.predictions, request.predictions)
    if request.report is not None:
        write_comparison_report(result, request.report)
    return result
