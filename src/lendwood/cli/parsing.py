"""A request's fields as click's parameters, with help and mistakes in the catalogue's words."""

from dataclasses import MISSING

import click

from lendwood.cli.flags import flag
from lendwood.cli.usage import unknown
from lendwood.requests.declaration import Declared
from lendwood.wording.messages import Message, words


def parameter(entry: Declared, required: bool) -> click.Parameter:
    """Click only parses. The request gives the defaults and checks the values."""
    required = required or entry.default is MISSING
    if entry.rule is None:
        nargs = -1 if entry.is_repeatable else 1
        return click.Argument([entry.name], required=required, nargs=nargs)
    name = flag(entry.name)
    if entry.kind is bool:
        both = f"{name}/--no-{name[2:]}" if entry.default else name
        return click.Option([both, entry.name], is_flag=True, default=entry.default)
    return click.Option(
        [*(["-o"] if entry.name == "output" else []), name, entry.name],
        type=entry.kind,
        multiple=entry.is_repeatable,
        required=required,
        metavar=entry.rule.value or "|".join(entry.choices),
        envvar="LENDWOOD_TOKEN" if entry.name == "token" else None,
    )


def shown(parameter: click.Parameter) -> str:
    """As in `-o, --output FILE`."""
    if isinstance(parameter, click.Argument):
        return parameter.human_readable_name + "..." * (parameter.nargs < 0)
    names = " / ".join([", ".join(parameter.opts), *parameter.secondary_opts])
    return f"{names} {parameter.metavar or ''}".strip()


def described(entry: Declared, parameter: click.Parameter) -> tuple[str, str]:
    t = words()
    marks = {"commands.repeatable": parameter.multiple, "commands.required": parameter.required}
    sentences = [entry.help(t), *(t(id) for id, holds in marks.items() if holds)]
    return shown(parameter), t("terms.separator.sentences").join(sentences)


def mistake(error: click.UsageError, parser: click.Command) -> Message:
    if isinstance(error, click.NoSuchOption):
        flags = (name for p in parser.params for name in (*p.opts, *p.secondary_opts))
        return unknown("commands.no_option", error.option_name, (f for f in flags if f[0] == "-"))
    if isinstance(error, click.BadOptionUsage):
        (wanted,) = (p for p in parser.params if error.option_name in (*p.opts, *p.secondary_opts))
        return Message("commands.write_as", usage=shown(wanted))
    if isinstance(error, click.BadParameter) and error.param:
        if isinstance(error, click.MissingParameter):
            return Message("commands.absent", usage=shown(error.param))
        kind = "whole" if error.param.type is click.INT else "number"
        return Message(f"commands.needs_{kind}", option=error.param.opts[-1])
    return Message("commands.extra")
