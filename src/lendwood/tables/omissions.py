"""What a file holds besides its data rows. Every row is either data or listed here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lendwood.wording.messages import Message, Notice

_MOST_NAMED = 20


@dataclass(frozen=True)
class PassedOver:
    row: int  # as a spreadsheet would number it
    why: str  # above, labels, total, heading, header or below
    text: str
    sheet: str | None = None  # where several were read
    labels: Mapping[str, str] = field(default_factory=dict, compare=False)  # by column

    @classmethod
    def of(cls, row: int, why: str, cells: Sequence[str]) -> PassedOver:
        return cls(row, why, " ".join(text for cell in cells if (text := cell.strip())))

    @property
    def note(self) -> Message:
        row = (
            Message("tables.row_of_sheet", row=self.row, sheet=self.sheet)
            if self.sheet
            else self.row
        )
        why = Message(f"tables.why.{self.why}")
        kind = Message if self.why == "above" else Notice  # no firm can be above the header
        return kind("tables.passed_over", row=row, why=why, text=self.text)


@dataclass(frozen=True)
class Omissions:
    passed_over: tuple[PassedOver, ...] = ()
    empty_rows: int = 0  # among the data rows
    sheets_left: tuple[str, ...] = ()  # that hold anything

    @property
    def notes(self) -> list[Message]:
        notes = [row.note for row in self.passed_over[:_MOST_NAMED]]
        if more := self.passed_over[_MOST_NAMED:]:
            whys = [Message(f"tables.why.{why}") for why in dict.fromkeys(row.why for row in more)]
            notes.append(Notice("tables.more_passed_over", count=len(more), whys=whys))
        if self.empty_rows:
            notes.append(Message("tables.empty_rows", count=self.empty_rows))
        if self.sheets_left:
            notes.append(Notice("tables.other_sheets", sheets=self.sheets_left))
        return notes
