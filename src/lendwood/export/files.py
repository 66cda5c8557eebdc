"""An export, written whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

from lendwood.export.sql import to_sql
from lendwood.model.credit_model import CreditModel, as_model
from lendwood.runtime.extras import require_extra
from lendwood.runtime.outputs import atomic_path, check_outputs
from lendwood.wording.errors import LendwoodError


def export_model(
    model: CreditModel | str | Path,
    output: str | Path,
    format: str | None = None,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
) -> None:
    """Write a model as SQL or ONNX that gives the same `pd` and `grade` as `model.score`.

    Parameters
    ----------
    model : CreditModel or path
    output : path
    format : {"sql", "onnx"}, optional
        By default, the extension of `output`.
    dialect : {"sqlite", "duckdb", "postgres", "mysql"}, default "sqlite"
    table : str, default "applicants"
        The table or view that the SQL scores. A dot separates it from its schema.
    keep : sequence of str
        Columns of the table, such as its key, that the SQL returns as well.
    """
    format = format or Path(output).suffix.lower().removeprefix(".")
    if format not in ("sql", "onnx"):
        raise LendwoodError("Say what to write: --format sql or --format onnx.")
    if format == "onnx" and (dialect or table or keep):
        raise LendwoodError("--dialect, --table and --keep apply only to --format sql.")
    check_outputs([output], [model])
    loaded = as_model(model)
    if format == "sql":
        content = to_sql(loaded, dialect or "sqlite", table or "applicants", keep).encode()
    else:
        require_extra("onnx", "--format onnx")
        from lendwood.export.onnx_graph import build_onnx

        content = build_onnx(loaded).SerializeToString()
    with atomic_path(output) as draft:
        draft.write_bytes(content)
