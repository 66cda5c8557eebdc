"""An uploaded file, scored as `lendwood score` would and sent back."""

import gc
import json
import shutil
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import polars as pl
from fastapi import Response, UploadFile

from lendwood.model.credit_model import CreditModel
from lendwood.tables.stat_files import STAT_FORMATS
from lendwood.tables.write import EXTENSIONS, write_table
from lendwood.wording.messages import LendwoodError, Message
from lendwood.workflows.score import Tally, score

# What comes back for the formats that are read but not written. Anything else gives CSV.
_WRITTEN_AS = {".xls": ".xlsx", ".xlsm": ".xlsx", ".json": ".jsonl", ".arff": ".csv"}
_WRITTEN_AS |= dict.fromkeys(STAT_FORMATS, ".csv")
ACCOUNT_HEADER = "X-Lendwood-Account"
_HEADER_BYTES = 3_000  # proxies refuse an answer whose headers pass 4 KB
_one_at_a_time = threading.Lock()  # a small workbook can unpack to a large table


def score_upload(model: CreditModel, upload: UploadFile, **options: Any) -> Response:
    # The sender's name for the file is shown, and never becomes part of a path.
    name = PureWindowsPath((upload.filename or "upload").removesuffix(".gz"))
    given = name.suffix.lower()
    extension = given if given in EXTENSIONS or given in _WRITTEN_AS else ".csv"
    written = _WRITTEN_AS.get(extension, extension)
    with _one_at_a_time, TemporaryDirectory(prefix="lendwood-") as folder:
        source, output = Path(folder, f"upload{extension}"), Path(folder, f"scored{written}")
        with source.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            tally = score(model, source, output, log=lambda _: None, **options)
        except LendwoodError as error:
            text = str(error).replace(str(source), name.name)
            text = text.replace(str(output), str(Message("service.result")))
        else:
            name_back = f"{name.stem[:100]}-scored{written}"
            return _attachment(name_back, output.read_bytes(), {ACCOUNT_HEADER: _account(tally)})
        gc.collect()  # the error's traceback held the file open, and Windows cannot delete it so
    raise LendwoodError("terms.text", text=text)


def blank_upload(model: CreditModel) -> Response:
    """A workbook to fill in."""
    header = pl.DataFrame(schema=dict.fromkeys(["firm", *model.schema.names], pl.String))
    return download("applicants.xlsx", partial(write_table, header))


def download(name: str, write: Callable[[Path], object]) -> Response:
    """A file that is written only to be sent."""
    with TemporaryDirectory(prefix="lendwood-") as folder:
        write(path := Path(folder, f"download{Path(name).suffix}"))
        return _attachment(name, path.read_bytes())


def _attachment(name: str, content: bytes, headers: dict[str, str] | None = None) -> Response:
    named = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(
        content,
        headers=(headers or {}) | {"Content-Disposition": named},
        media_type="application/octet-stream",
    )


def _account(tally: Tally) -> str:
    """The counts, and as many sentences about them as a header can hold."""
    omitted, notes = tally.omitted, [str(tally.summary()), *map(str, tally.omitted.notes)]
    counts = {name: count for name, count in vars(tally).items() if name != "omitted"} | {
        "passed_over": Counter(row.why for row in omitted.passed_over),
        "empty_rows": omitted.empty_rows,
        "sheets_left": len(omitted.sheets_left),
    }
    shown, cut = notes, list[str]()
    while len(text := json.dumps(counts | {"notes": shown + cut})) > _HEADER_BYTES:
        shown = shown[:-1]
        left = {"rows": len(omitted.passed_over), "sheets": len(omitted.sheets_left)}
        cut = [str(Message("service.in_all", **left))]
    return text
