"""Train a model, validate it, and write its file and report."""

from lendwood.methods.settings import Settings
from lendwood.model.credit_model import CreditModel
from lendwood.model.file.container import is_model_file
from lendwood.model.grade_input import read_scale
from lendwood.model.policy import Policy
from lendwood.report.page import report_output
from lendwood.report.training import write_training_report
from lendwood.requests.commands import TrainRequest
from lendwood.requests.functions import takes
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import Output, check_outputs, together
from lendwood.runtime.parallel import threads
from lendwood.studies.training.training import train_model
from lendwood.workflows.learning import read_material


@takes(TrainRequest)
def train(request: TrainRequest) -> CreditModel:
    """Train a PD model, and validate it on firms and periods that it did not see.

    Returns
    -------
    CreditModel
        `validation` has its figures, and `training` all that the report shows.
    """
    outputs = Output(request.output, is_model_file), report_output(request.report)
    check_outputs(outputs, [request.data, request.grades], request.overwrite)
    policy = request.part(Policy, scale=read_scale(request.grades))
    with threads(request.n_jobs), on_cluster(request.scheduler):
        dataset, leaks, directions = read_material(request)
        model = train_model(dataset, request.part(Settings, directions=directions), policy, leaks)
    with together():
        if request.report is not None:
            write_training_report(model.training, request.report)
        if request.output is not None:
            model.save(request.output, overwrite=request.overwrite)
    return model
