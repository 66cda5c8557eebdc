"""An uploaded file, scored as `lendwood score` would and sent back."""

import shutil
import threading
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from fastapi import Response, UploadFile

from lendwood.model.credit_model import CreditModel
from lendwood.tables.write import EXTENSIONS
from lendwood.wording.messages import LendwoodError, Message
from lendwood.workflows.score import score

# What comes back for the formats that are read but not written. Anything else gives CSV.
_WRITTEN_AS = {".xls": ".xlsx", ".xlsm": ".xlsx", ".json": ".jsonl", ".arff": ".csv"}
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
            score(model, source, output, **options)
        except LendwoodError as error:
            text = str(error).replace(str(source), name.name)
            text = text.replace(str(output), str(Message("service.result")))
            raise LendwoodError("terms.text", text=text) from None
        content = output.read_bytes()
    download = quote(f"{name.stem[:100]}-scored{written}", safe="", errors="replace")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{download}"}
    return Response(content, headers=headers, media_type="application/octet-stream")
