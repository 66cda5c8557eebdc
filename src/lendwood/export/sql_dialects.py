"""Where the four databases differ: quoting, numbers, text and limits."""

import sys
from dataclasses import dataclass

from lendwood.wording.messages import LendwoodError

NUMERAL = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"


@dataclass(frozen=True)
class Dialect:
    """In each pattern, {0} stands for a column."""

    title: str
    as_number: str  # a double, or NULL where the cell is not a finite number
    as_text: str  # trimmed, passed through the function {1}, and compared byte for byte
    fence: str = ""  # stops the planner from pasting a step's expressions into each use
    most_columns: int = sys.maxsize
    most_bytes: int = sys.maxsize  # of one statement, under the server's default settings
    nesting: int = 360  # how much of the parser's stack a tree may take
    quote: str = '"'
    double: str = "{0}"  # makes a literal a double
    digits: int | None = None  # of a threshold; None gives the fewest that round-trip
    longest_name: int = sys.maxsize
    backslash_escapes: bool = False
    unicode_escapes: bool = False

    def name(self, name: str) -> str:
        if not name or "\0" in name or len(name) > self.longest_name:
            raise LendwoodError("export.bad_name", name=name, database=self.title)
        return self._quoted(name, self.quote)

    def text(self, text: str) -> str:
        if self.backslash_escapes and not (text.isascii() and "\\" not in text):
            return f"_utf8mb4 X'{text.encode().hex()}'"  # under any sql_mode and client encoding
        if "\0" in text:
            raise LendwoodError("export.bad_text", database=self.title, text=text)
        return self._quoted(text, "'")

    def _quoted(self, text: str, quote: str) -> str:
        """psql reads a file in the console's encoding, and they all agree only on ASCII."""
        text = text.replace(quote, 2 * quote)
        if text.isascii() or not self.unicode_escapes:
            return quote + text + quote
        codes = (c if c.isascii() and c != "\\" else f"\\+{ord(c):06X}" for c in text)
        return f"U&{quote}{''.join(codes)}{quote}"

    def number(self, value: float) -> str:
        return self.double.format(_with_exponent(repr(float(value))))

    def threshold(self, value: float) -> str:
        """A literal that a double is compared with. It must be read back to the last bit."""
        return _with_exponent(f"{value:.{self.digits}g}" if self.digits else repr(float(value)))


def _with_exponent(literal: str) -> str:
    """Without an exponent, a literal is a decimal or an integer."""
    return literal if "e" in literal else f"{literal}e0"


def _through_text(text: str, double: str, matches: str) -> str:
    """By way of text, as in Python: a 32-bit 0.1 is 0.1, and NaN and infinity are no numbers."""
    return (
        f"CASE WHEN {matches.format(text, NUMERAL)} THEN CAST({text} AS {double})"
        f" WHEN {text} = 'true' THEN 1 WHEN {text} = 'false' THEN 0 END"
    )


DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        # CAST alone reads any text as 0.
        as_number="CASE WHEN {0} = CAST({0} AS REAL) AND ABS(CAST({0} AS REAL)) < 1e999"
        " THEN CAST({0} AS REAL) END",
        as_text="{1}(TRIM(CAST({0} AS TEXT)))",
        fence="LIMIT -1 OFFSET 0",
        most_columns=2000,
        most_bytes=1_000_000_000,
        nesting=56,  # of 100 in all, before version 3.46
        digits=18,  # SQLite can round the shortest form to a neighbouring double
    ),
    "duckdb": Dialect(
        title="DuckDB",
        as_number=_through_text("CAST({0} AS VARCHAR)", "DOUBLE", "regexp_matches({}, {})"),
        as_text="{1}(TRIM(CAST({0} AS VARCHAR)))",
    ),
    "postgres": Dialect(
        title="PostgreSQL",
        as_number=_through_text("CAST({0} AS text)", "float8", "{} ~ {}"),
        as_text="{1}(TRIM(CAST({0} AS text)))",
        # No limit, which the planner takes for a tenth of the rows. The low estimate keeps its JIT
        # compiler, which cannot be interrupted, from spending minutes on the trees.
        fence="LIMIT (SELECT NULL::bigint)",
        most_columns=1664,
        most_bytes=2**30,
        double="{0}::float8",
        unicode_escapes=True,
    ),
    "mysql": Dialect(
        title="MySQL or MariaDB",
        as_number=f"CASE WHEN CAST({{0}} AS CHAR) REGEXP {NUMERAL} THEN CAST({{0}} AS DOUBLE) END",
        as_text="CAST({1}(TRIM(CONVERT({0} USING utf8mb4))) AS BINARY)",
        fence="LIMIT 18446744073709551615",
        most_columns=4096,
        most_bytes=16 * 2**20,
        quote="`",
        longest_name=64,
        backslash_escapes=True,
    ),
}
