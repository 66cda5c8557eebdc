"""Train a model, validate it, and write its file and report."""

from lendwood.methods.settings import Settings
from lendwood.model.credit_model import CreditModel
from lendwood.model.grade_input import read_scale
from lendwood.model.policy import Policy
from lendwood.report.training import write_training_report
from lendwood.requests.commands import TrainRequest
from lendwood.requests.functions import takes
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.parallel import threads
from lendwood.studies.training.training import train_model
from lendwood.workflows.learning import read_material
from lendwood.workflows.model_files import ModelFiles


@takes(TrainRequest)
def train(request: TrainRequest) -> CreditModel:
    """Train a PD model, and validate it on firms and periods that it did not see.

    Returns
    -------
    CreditModel
        `validation` has its figures, and `training` all that the report shows.
    """
    files = ModelFiles.checked(request, [request.data, request.grades])
    policy = request.part(Policy, scale=read_scale(request.grades))
    with threads(request.n_jobs), on_cluster(request.scheduler):
        dataset, leaks, directions = read_material(request, benchmark=request.benchmark)
        model = train_model(dataset, request.part(Settings, directions=directions), policy, leaks)
    files.write(model, lambda path: write_training_report(model.training, path))
    request.sound([model.verdict, *model.training.findings])
    return model
