"""An export, written whole or not at all."""

from pathlib import Path

from lendwood.export.sql import to_sql
from lendwood.model.credit_model import as_model
from lendwood.requests.commands import ExportRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.runtime.extras import require_extra
from lendwood.runtime.outputs import Output, atomic_path, check_outputs, is_marked
from lendwood.wording.messages import Option


@takes(ExportRequest)
def export_model(request: ExportRequest) -> None:
    """Write a model as SQL or ONNX that gives `pd`, `grade` and a count of doubtful cells."""
    check_outputs([Output(request.output, _is_export)], [request.model], request.overwrite)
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


def _is_export(path: Path) -> bool:
    """SQL starts with a comment, and ONNX with its producer's name."""
    return is_marked(path, b", exported by Lendwood ", b"\x12\x08lendwood", within=64)
