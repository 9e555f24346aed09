"""A report as one HTML page, which loads nothing."""

import base64
import re
from collections.abc import Mapping

import jinja2
from markupsafe import Markup, escape

from cogmodel.analysis.report.layout import Layout, Numbered, details


def to_page(layout: Layout, files: Mapping[str, bytes], keys: Mapping[str, str]) -> str:
    """`files` has the figures' images, and `keys` what to add to their captions."""
    loader = jinja2.PackageLoader(str(__package__), ".")
    jinja = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    exhibits: list[Numbered] = [*layout.tables, *layout.figures]
    numbered = {id(one.block): one for one in exhibits}
    jinja.filters["apa"] = _italic_symbols
    jinja.filters["numbered"] = lambda block: numbered.get(id(block))
    jinja.filters["png"] = lambda name: base64.b64encode(files[f"figures/{name}.png"]).decode()
    template = jinja.get_template("report.html.jinja")
    return template.render(vars(layout), keys=keys, details=details, zip=zip)


def _italic_symbols(text: str) -> Markup:
    symbol = r"(?<![\w-])(F(?=[12]?\(|\N{PRIME})|t(?=\(\d)|(?:p|M|SD|g|n|r)(?= (?:=|&lt;|&gt;) |$))"
    html = re.sub(symbol, r"<i>\1</i>", str(escape(text)))
    html = re.sub(r"(?<=<i>F</i>)[12]", r"<sub>\g<0></sub>", html)
    html = re.sub(r"(\([\d.]+|\[-?[\d.]+%?), ", r"\1,&nbsp;", html)
    return Markup(re.sub(r"(</i>|²|\)) (=|&lt;|&gt;) ", r"\1&nbsp;\2&nbsp;", html))
