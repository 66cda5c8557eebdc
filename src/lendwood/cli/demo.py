"""`lendwood demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def demo(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where to write the examples.")
    ] = Path("lendwood-demo"),
) -> None:
    """Go from statements to decisions and losses on a simulated book."""
    from lendwood.cli.terminal import say, say_table
    from lendwood.workflows.demo import steps as workflow

    def run(step: workflow.Step) -> None:
        say(f"\n== {step.title} ==\n$ {step}")
        sys.stdout.flush()
        status = context.find_root().command.main(step.arguments(), standalone_mode=False)
        sys.stdout.flush()
        if status:  # a step that Ctrl-C stopped returns its exit code
            raise typer.Exit(status)

    say(f"Writing a simulated book into {folder}. None of its firms is real.")
    workflow.demo(folder, run)
    say(f"\n== Done. The files are in {folder.resolve()} ==")
    say_table(["File", "What it holds"], list(workflow.FILES.items()), text_columns=2)
    say(f"\nOpen {folder / 'model.html'} in a browser first.")
