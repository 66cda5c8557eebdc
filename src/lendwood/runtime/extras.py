"""Features whose libraries are installed on request."""

from importlib.util import find_spec

from lendwood.wording.errors import LendwoodError

MODULES = {
    "dask": ("distributed",),
    "onnx": ("onnx",),
    "serve": ("fastapi", "python_multipart", "uvicorn"),
}


def require_extra(extra: str, feature: str) -> None:
    if not all(find_spec(module) for module in MODULES[extra]):
        raise LendwoodError(
            f'{feature} needs the extra "{extra}". '
            f'In your clone of Lendwood, run: pip install ".[{extra}]"'
        )
