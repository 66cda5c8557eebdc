"""Each command: its request, and the options that the terminal adds to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import click

from lendwood.cli import usage
from lendwood.cli.flags import quoted
from lendwood.cli.parsing import described, mistake, parameter
from lendwood.requests import commands as requests
from lendwood.requests.declaration import Declared, File, Options, declared, listed, option
from lendwood.wording.messages import words


@dataclass(frozen=True, kw_only=True)
class AsJson(Options):
    json: bool = option(False)


@dataclass(frozen=True, kw_only=True)
class OnlyTemplate(Options):
    template: File | None = option(value="FILE.xlsx")


@dataclass(frozen=True)
class Command:
    request: Any
    extra: type[Options] = Options
    required: tuple[str, ...] = ()  # though Python can do without

    @property
    def entries(self) -> list[Declared]:
        return [e for e in (*declared(self.request), *declared(self.extra)) if not e.is_callable]

    def parser(self) -> click.Command:
        parameters = [parameter(entry, entry.name in self.required) for entry in self.entries]
        return click.Command(self.request.command, params=parameters, add_help_option=False)

    def line(self, keywords: Mapping[str, Any]) -> str:
        """What to type for a call with these keywords."""
        inputs, options = [], []
        for entry, parsed in zip(self.entries, self.parser().params, strict=True):
            for value in listed(keywords.get(entry.name)):
                if entry.rule is None:
                    inputs.append("./" * str(value).startswith("-") + str(value))
                elif entry.kind is not bool:
                    options += [parsed.opts[0], str(value)]
                elif value != entry.default:
                    options += parsed.opts if value else parsed.secondary_opts
        return " ".join(map(quoted, ["lendwood", self.request.command, *inputs, *options]))

    def show_help(self) -> None:
        name = self.request.command
        pairs = list(zip(self.entries, self.parser().params, strict=True))
        inputs = [described(*pair) for pair in pairs if not pair[0].rule]
        options = [described(*pair) for pair in pairs if pair[0].rule]
        t, line = words(), " ".join(["lendwood", name, *(shown for shown, _ in inputs)])
        about = [t(f"commands.about.{name}"), t.find(f"commands.more.{name}") or ""]
        text = t("terms.separator.sentences").join(about)
        usage.show_help(line, text, {"inputs": inputs, "options": options})

    def run(self, arguments: list[str]) -> int:
        """The exit status."""
        name, parser = self.request.command, self.parser()
        if "--help" in arguments:
            self.show_help()
            return 0
        try:
            given = parser.make_context(name, arguments).params
        except click.UsageError as error:
            return usage.refuse(mistake(error, parser), f"lendwood {name}")
        from lendwood.cli import showing  # only now, which keeps help quick

        return showing.run(name, {key: v for key, v in given.items() if v not in (None, ())})


COMMANDS = {
    command.request.command: command
    for command in (
        Command(requests.AppRequest),
        Command(requests.DemoRequest),
        Command(requests.InspectRequest, AsJson),
        Command(requests.IndicatorsRequest, OnlyTemplate),
        Command(requests.CompareRequest, AsJson),
        Command(requests.TrainRequest, AsJson, required=("output",)),
        Command(requests.ScoreRequest),
        Command(requests.MonitorRequest, AsJson),
        Command(requests.RecalibrateRequest, AsJson, required=("output",)),
        Command(requests.PortfolioRequest, AsJson),
        Command(requests.PriceRequest, AsJson),
        Command(requests.ServeRequest),
        Command(requests.ExportRequest),
    )
}
