"""From a template to one HTML file that needs nothing else."""

from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lendwood import __version__
from lendwood.report import common_grids, formats, grids
from lendwood.report.drawing import Drawing
from lendwood.runtime.outputs import Output, atomic_path, is_marked
from lendwood.wording.catalogue import LANGUAGES, entries
from lendwood.wording.messages import speaking
from lendwood.wording.words import Words

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def environment() -> Environment:
    """Templates escape everything that they print."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("lendwood.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for style in (formats.whole, formats.fixed, formats.number, formats.p_value, formats.percent):
        templates.filters[style.__name__] = style
    templates.globals.update(Drawing=Drawing, replace=replace, version=__version__, span=grids.span)
    templates.globals.update(left_out=common_grids.left_out)
    return templates


def report_output(path: str | Path | None, *kinds: str) -> Output:
    """An earlier report of one of those kinds is known by its title, in any language."""
    titles = [entries(lang, kind)[f"{kind}.title"] for kind in kinds for lang in LANGUAGES]
    marks = [f'<p class="brand">Lendwood</p>\n  <h1>{title}</h1>'.encode() for title in titles]
    return Output(path, lambda found: is_marked(found, *marks))


def write_page(path: str | Path, t: Words, **content: object) -> None:
    """Fill the template that is named like the first of the words' topics."""
    template = environment().get_template(f"{t.topics[0]}.html")
    with speaking(t.lang):  # for the charts' ticks
        page = template.render(t=t, today=date.today(), **content)
    with atomic_path(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="\n")
