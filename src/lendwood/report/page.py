"""From a template to one HTML file that needs nothing else."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from lendwood import __version__
from lendwood.model.glossary import group_label, label
from lendwood.report import formats
from lendwood.report.charts import Drawing
from lendwood.report.words import Words
from lendwood.runtime.outputs import atomic_path


@cache
def environment() -> Environment:
    """Templates escape everything that they print."""
    templates = Environment(
        loader=PackageLoader("lendwood.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for style in (formats.whole, formats.fixed, formats.number, formats.p_value, formats.percent):
        templates.filters[style.__name__] = style
    templates.filters.update(label=label, group_label=group_label)
    templates.globals.update(Drawing=Drawing, version=__version__, zip=zip)
    return templates


def write_page(path: str | Path, words: Words, **content: object) -> None:
    """Fill the template named like the table of `words`, which it calls as `t`."""
    page = environment().get_template(f"{words.table}.html").render(t=words, **content)
    with atomic_path(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="\n")
