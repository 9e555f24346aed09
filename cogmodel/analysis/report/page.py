"""A report as one HTML page, which loads nothing."""

import base64
import re
from collections.abc import Mapping
from functools import lru_cache

import jinja2
from markupsafe import Markup, escape

from cogmodel.analysis.report.columns import LONGEST_WORD, naming_columns, side_by_side
from cogmodel.analysis.report.layout import Layout
from cogmodel.analysis.report.markup import styled

_TAGS = {"plain": "{}", "italic": "<i>{}</i>", "subscript": "<sub>{}</sub>"}
_LONG_WORD = re.compile(rf"\S{{{LONGEST_WORD}}}(?=\S)")


def to_page(layout: Layout, files: Mapping[str, bytes]) -> str:
    """`files` has the figures' images."""
    loader = jinja2.PackageLoader(str(__package__), ".")
    jinja = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    numbered = {id(one.block): one for one in layout.exhibits}
    jinja.filters["apa"] = _as_html
    jinja.filters["numbered"] = lambda block: numbered.get(id(block))
    jinja.filters["base64"] = lambda path: base64.b64encode(files[path]).decode()
    jinja.globals.update(zip=zip, side_by_side=side_by_side, naming_columns=naming_columns)
    return jinja.get_template("report.html.jinja").render(vars(layout), cited=layout.cited)


@lru_cache(maxsize=2**12)
def _as_html(text: str) -> Markup:
    return Markup("".join(_TAGS[style].format(_escaped(piece)) for piece, style in styled(text)))


def _escaped(text: str) -> str:
    """A word too long for a column may break."""
    return "<wbr>".join(map(escape, _LONG_WORD.sub("\\g<0>\0", text).split("\0")))
