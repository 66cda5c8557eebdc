"""What `inspect` shows."""

from lendwood.report.formats import percent
from lendwood.report.grids import Grid, grid
from lendwood.studies.inspection import Inspection
from lendwood.wording.words import Words


def columns_grid(t: Words, result: Inspection) -> Grid:
    rows = (
        {
            "column": column.name,
            "role": t.term("role", column.role),
            "kind": t.term("kind", column.kind or ""),
            "missing": percent(column.missing_share).rjust(7),
            "details": column.detail,
        }
        for column in result.columns
    )
    return grid(t, t("columns_table"), rows, 5)
