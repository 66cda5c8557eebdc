"""Verdicts and alarms: messages that have a level, and a code and figures for programs."""

from collections.abc import Iterable
from typing import Any

from lendwood.wording.messages import Message
from lendwood.wording.plain import plain

LEVELS = ("alarm", "warning", "note", "good")


class Finding(Message):
    def __init__(self, level: str, code: str, /, **figures: Any) -> None:
        super().__init__(f"findings.{code}", **figures)
        self.level, self.code, self.figures = level, code, figures

    def to_json(self) -> dict[str, Any]:
        figures = plain(self.figures)
        return {"code": self.code, "level": self.level, "figures": figures, "text": str(self)}


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda found: LEVELS.index(found.level)))


def conclusions(verdict: Finding, findings: Iterable[Finding]) -> dict[str, Any]:
    return {"verdict": verdict.to_json(), "findings": [found.to_json() for found in findings]}
