"""An export, written whole or not at all."""

from lendwood.export.sql import to_sql
from lendwood.model.credit_model import as_model
from lendwood.requests.commands import ExportRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.runtime.extras import require_extra
from lendwood.runtime.outputs import atomic_path, check_outputs
from lendwood.wording.messages import Option


@takes(ExportRequest)
def export_model(request: ExportRequest) -> None:
    """Write a model as SQL or ONNX that gives the same `pd` and `grade` as `model.score`."""
    check_outputs([request.output], [request.model])
    model = as_model(request.model)
    request.tell(model.describe())
    if request.is_sql:
        content = to_sql(model, request.dialect, request.table, listed(request.keep)).encode()
    else:
        require_extra("onnx", Option("format", "onnx"))
        from lendwood.export.onnx_graph import build_onnx

        content = build_onnx(model).SerializeToString()
    with atomic_path(request.output) as draft:
        draft.write_bytes(content)
