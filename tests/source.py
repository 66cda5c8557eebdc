"""The package's own files, for the tests that hold it to its rules."""

import ast
from pathlib import Path

import lendwood

PACKAGE = Path(lendwood.__file__).parent
CODE = {
    path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8")
    for suffix in ("py", "html", "js")
    for path in sorted(PACKAGE.rglob(f"*.{suffix}"))
}
TREES = {name: ast.parse(text) for name, text in CODE.items() if name.endswith(".py")}
