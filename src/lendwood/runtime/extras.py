"""Features whose libraries are installed on request."""

from importlib.util import find_spec

from lendwood.wording.messages import LendwoodError, Message, Option

MODULES = {"dask": ("distributed",), "onnx": ("onnx",), "stat": ("pyreadstat",)}


def require_extra(extra: str, feature: Option | Message) -> None:
    if not all(find_spec(module) for module in MODULES[extra]):
        raise LendwoodError("runtime.no_extra", feature=feature, extra=extra)
