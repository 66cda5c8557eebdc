"""Credit risk of small firms in supply-chain finance."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that the command line starts quickly. Editors read the
# same names from __init__.pyi.
_HOMES = {
    "C45Classifier": "estimators.paper",
    "CreditModel": "model.credit_model",
    "LendwoodError": "wording.messages",
    "LendwoodWarning": "wording.messages",
    "RSRABClassifier": "estimators.paper",
    "RandomSubspaceClassifier": "estimators.paper",
    "RealAdaBoostClassifier": "estimators.paper",
    "ScorecardClassifier": "estimators.credit",
    "TunedRSRABClassifier": "estimators.credit",
    "compare": "workflows.compare",
    "demo": "workflows.demo.steps",
    "indicators": "workflows.indicators",
    "indicators_template": "workflows.indicators",
    "export_model": "export.writing",
    "inspect": "workflows.inspect",
    "load": "model.credit_model",
    "monitor": "workflows.monitor",
    "portfolio": "workflows.portfolio",
    "price": "workflows.price",
    "recalibrate": "workflows.recalibrate",
    "score": "workflows.score",
    "train": "workflows.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lendwood' has no attribute {name!r}")
    return getattr(import_module(f"lendwood.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
