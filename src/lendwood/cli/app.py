"""The `lendwood` command, and the one place where errors become messages."""

import gc
import io
import os
import signal
import sys
from contextlib import ExitStack
from itertools import pairwise

from lendwood import __version__
from lendwood.cli import usage
from lendwood.cli.flags import Terminal
from lendwood.cli.terminal import note
from lendwood.wording.catalogue import LANGUAGES, entries
from lendwood.wording.messages import LendwoodError, labelled, speaking, words

BAD_INPUT, INTERRUPTED, TERMINATED = 1, 130, 143


def main() -> None:
    # Imports make many objects and no garbage; collecting them took a third of a short run.
    gc.set_threshold(500_000)
    # What Windows sends to a file or a pipe would be in a code page, which may lack Chinese.
    is_code_page = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8" if is_code_page else None, errors="backslashreplace"
            )
    # So that drafts are cleared. Windows has Ctrl-Break in place of SIGTERM.
    signal.signal(getattr(signal, "SIGBREAK", signal.SIGTERM), lambda *_: sys.exit(TERMINATED))
    try:
        sys.exit(_speak_and_run(sys.argv[1:]))
    except KeyboardInterrupt:
        _stop_now(INTERRUPTED)
    except SystemExit as request:
        if request.code == TERMINATED:
            _stop_now(TERMINATED)
        raise
    finally:
        gc.freeze()  # nor is there any use in a last collection


def _stop_now(status: int) -> None:
    """Without waiting for kernels on other threads."""
    from lendwood.runtime.outputs import discard_drafts

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    discard_drafts()
    sys.stdout.flush()
    os._exit(status)


def _speak_and_run(arguments: list[str]) -> int:
    with ExitStack() as voice:
        try:
            voice.enter_context(speaking(_language(arguments), Terminal()))
            return _run(arguments)
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (LendwoodError, OSError) as error:
            note(labelled("error", error.message if isinstance(error, LendwoodError) else error))
    return BAD_INPUT


def _language(arguments: list[str]) -> str | None:
    """Read before the rest, so that help and mistakes are in that language too."""
    parts = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return dict(pairwise(parts)).get("--lang")


def _run(arguments: list[str]) -> int:
    leading = 2 if arguments[:1] == ["--lang"] else int("".join(arguments).startswith("--lang="))
    name, *rest = arguments[leading:] or [""]
    if name == "--version":
        print(f"lendwood {__version__}")
        return 0
    if name in ("", "--help"):
        _show_commands()
        return 0 if name else usage.MISTAKE
    from lendwood.cli.commands import COMMANDS  # only now, which keeps help quick

    if name not in COMMANDS:
        return usage.refuse(usage.unknown("commands.no_command", name, COMMANDS), "lendwood")
    return COMMANDS[name].run(rest)


def _show_commands() -> None:
    t = words()
    options = {
        f"--lang {'|'.join(LANGUAGES)}": t("options.lang.help"),
        "--version": t("commands.version"),
        "--help": t("commands.help"),
    }
    about = (id.partition(".about.")[2] for id in entries(t.lang, "commands"))
    commands = ((name, t(f"commands.about.{name}")) for name in about if name)
    sections = {"commands": commands, "options": options.items()}
    usage.show_help(t("commands.any_command"), t("commands.lendwood"), sections)
