"""Give a model a new level of PD, or new choices, and keep its trees."""

from lendwood.model.credit_model import CreditModel, as_model
from lendwood.model.grade_input import read_scale
from lendwood.model.policy import Policy
from lendwood.report.recalibration import write_recalibration_report
from lendwood.requests.commands import RecalibrateRequest
from lendwood.requests.functions import takes
from lendwood.studies.later_rows import read_later
from lendwood.studies.recalibration.recalibration import recalibrate_model
from lendwood.tables.read import read_table
from lendwood.wording.messages import LendwoodError, Message, speaking, words
from lendwood.workflows.model_files import ModelFiles


@takes(RecalibrateRequest)
def recalibrate(request: RecalibrateRequest) -> CreditModel:
    """Refit the PD's level to later outcomes, or change the default rate, cut-off or grades.

    Returns
    -------
    CreditModel
        `parent` is the old model's id, and `recalibration` has all that the report shows.
    """
    files = ModelFiles.checked(request, [request.model, request.data, request.grades])
    parent, book = as_model(request.model), None
    request.tell(Message("recalibration.starting_from", about=parent.describe()))
    scale = parent.grades if request.grades is None else read_scale(request.grades)
    if request.data is not None:
        table = read_table(request.data, request)
        book = read_later(table, parent.schema, request, request.skip_bad_rows)
        request.tell(*book.describe())
        if not book.known.any():
            raise LendwoodError(
                "studies.needs_outcomes", name=table.name, column=book.dataset.schema.target
            )
    model = recalibrate_model(parent, book, request.part(Policy, scale=scale))
    with speaking(words(model.lang).lang):
        files.write(model, lambda path: write_recalibration_report(model.recalibration, path))
    request.sound(model.recalibration.findings)
    return model
