"""Writes reference/commands.md from the requests, and renews the figures in the examples' output.

    python -m docs.refresh

An `output` block follows an `sh` block, and holds some of the lines that it prints.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from inspect import get_annotations
from pathlib import Path
from tempfile import TemporaryDirectory

from lendwood.cli.commands import COMMANDS
from lendwood.cli.flags import Terminal
from lendwood.cli.parsing import described
from lendwood.wording.messages import speaking, words

DOCS = Path(__file__).parent
PAGES = sorted(DOCS.rglob("*.md"))
COMMANDS_PAGE = DOCS / "reference" / "commands.md"
MARK = "<!-- The rest is written by docs/refresh.py. -->"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
_EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```output\n(.*?)^```\n)?", re.M | re.S)
# The groups of options that several commands share, by the classes that declare them.
_GROUPS = {
    "Reading a file": "ReadOptions",
    "Key columns": "KeyColumns",
    "Outcomes and predictors": "Roles Scales",
    "Your present rating": "Benchmarking",
    "Unreadable cells": "BadRows",
    "Your own headers": "OwnHeaders",
    "Fitting": "Fitting",
    "Level and cut-off": "Appetite",
    "Loan terms": "LoanTerms WithPolicy",
    "Running": "Request Writing Cores Cluster Seeded AsJson",
}
_GROUP_OF = {name: title for title, names in _GROUPS.items() for name in names.split()}


def commands_page():
    sections, shared = [], defaultdict(dict)
    with speaking("en", Terminal()):
        for name, command in COMMANDS.items():
            sections.append(_command(name, command, shared))
    sections += [f"## {title}\n\n{_table(shared[title].items())}" for title in _GROUPS]
    return (
        "\n\n".join([COMMANDS_PAGE.read_text("utf-8").partition(MARK)[0] + MARK, *sections]) + "\n"
    )


def _command(name, command, shared):
    t, own, inputs, groups = words(), [], [], defaultdict(list)
    for entry, parameter in zip(command.entries, command.parser().params, strict=True):
        shown, text = described(entry, parameter)
        bases = (*command.request.__mro__, command.extra)
        home = next(base for base in bases if entry.name in get_annotations(base))
        group = None if t.find(f"options.{name}.{entry.name}") else _GROUP_OF.get(home.__name__)
        if group:
            shared[group][shown] = text
            groups[group].append(f"`{parameter.opts[-1]}`")
        else:
            own.append((shown, text))
            inputs += [] if entry.rule else [shown]
    lines = (
        f"- [{title}](#{title.lower().replace(' ', '-')}): {', '.join(groups[title])}"
        for title in _GROUPS
        if title in groups
    )
    usage = " ".join(["lendwood", name, *inputs])
    about = t(f"commands.about.{name}")
    return f"## `{name}`\n\n{about}\n\n```text\n{usage}\n```\n\n{_table(own)}\n\n" + "\n".join(
        lines
    )


def _table(rows):
    lines = ((f"`{shown}`", re.sub(r"(?<=[ (])(--[\w-]+)", r"`\1`", text)) for shown, text in rows)
    cells = (" | ".join(cell.replace("|", "\\|") for cell in line) for line in lines)
    return "\n".join(["| Option | Meaning |", "|---|---|", *(f"| {line} |" for line in cells)])


def shape(line):
    """A line without its figures and ids, which may differ a little on another processor."""
    return re.sub(r"\b[0-9a-f]{12}\b|[\d.,]*\d|--+| ", "", line)


def with_real_output(text, folder):
    """Run a page's examples in a folder where the demo has run."""

    def renewed(example):
        language, code, shown = example.groups()
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        settings = os.environ | {"PATH": PATH}
        run = subprocess.run(command, cwd=folder, env=settings, encoding="utf-8", **pipes)
        assert run.returncode == 0, f"{code}\n{run.stdout}"
        printed, lines = iter(run.stdout.splitlines()), []
        for line in (shown or "").splitlines():
            is_gap = line in ("", "...")
            lines.append(
                line if is_gap else next((x for x in printed if shape(x) == shape(line)), None)
            )
            assert lines[-1] is not None, f"{code}\ndoes not print {line!r}:\n{run.stdout}"
        return example[0].replace(shown, "\n".join(lines) + "\n") if shown else example[0]

    return _EXAMPLE.sub(renewed, text)


def run_demo(folder):
    subprocess.run(
        [sys.executable, "-m", "lendwood", "demo"], cwd=folder, check=True, capture_output=True
    )


if __name__ == "__main__":
    COMMANDS_PAGE.write_text(commands_page(), "utf-8")
    with TemporaryDirectory() as place:
        run_demo(place)
        for page in PAGES:
            if "```output" in (content := page.read_text("utf-8")):
                page.write_text(with_real_output(content, place), "utf-8")
