"""Tables as LaTeX, which xltabular fits to the text's width and breaks over pages."""

import re
import textwrap
from collections.abc import Sequence
from itertools import chain

from cogmodel.analysis.report.columns import Column, side_by_side

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **dict.fromkeys(map(chr, range(32)), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # At the start of a row, these two would belong to the line break before it.
        "*": "{*}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{MINUS SIGN}": "$-$",
        "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
        "\N{FIGURE SPACE}": r"\phantom{0}",
        "\N{PRIME}": "$'$",
        "η": r"$\eta$",
        "²": r"\textsuperscript{2}",
    }
)
_SMALL = r"\fontsize{9}{11}\selectfont\setlength{\tabcolsep}{4pt}"
_MOST_ROWS_FLOATING, _MOST_LETTERS_FLOATING = 30, 2000


def to_latex(name: str, caption: str, columns: Sequence[Column]) -> bytes:
    """A table with the label ``tab:NAME``. A small one floats, also in a two-column paper."""
    label = "tab:" + re.sub(r"[^A-Za-z0-9-]", "-", name)
    title = rf"\caption{{{_escaped(caption)}}}\label{{{label}}}"
    first, *others = side_by_side(columns)
    letters = sum(len(cell) for column in columns for cell in column.cells)
    if others or len(first[0].cells) > _MOST_ROWS_FLOATING or letters > _MOST_LETTERS_FLOATING:
        parts = [_long_table(first, label, title), *(_long_table(part, label) for part in others)]
        lines = [rf"{{{_SMALL}\setlength{{\LTcapwidth}}{{\linewidth}}", *chain(*parts), "}"]
    else:
        body = _environment("tabularx", first, [_header(first)])
        lines = [r"\begin{table}", title, rf"\medskip{_SMALL}", *body, r"\end{table}"]
    return "\n".join([*lines, ""]).encode()


def _long_table(columns: Sequence[Column], label: str, title: str = "") -> list[str]:
    continued = rf"\multicolumn{{{len(columns)}}}{{l}}{{\tablename~\ref{{{label}}}, continued}}"
    header = _header(columns)
    heads = [rf"{title or continued}\\", header, r"\endfirsthead", rf"{continued}\\", header]
    return _environment("xltabular", columns, [*heads, r"\endhead"])


def _environment(name: str, columns: Sequence[Column], heads: list[str]) -> list[str]:
    """The first column and any with long text share the width that the others leave."""
    kinds = [
        r">{\raggedright\arraybackslash}X" if c is columns[0] or c.wraps else "lr"[c.numeric]
        for c in columns
    ]
    rows = zip(*(map(_escaped, column.aligned()) for column in columns), strict=True)
    return [
        rf"\begin{{{name}}}{{\linewidth}}{{{''.join(kinds)}}}",
        *heads,
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        rf"\end{{{name}}}",
    ]


def _header(columns: Sequence[Column]) -> str:
    cells = []
    for column in columns:
        lines = r"\\".join(map(_escaped, textwrap.wrap(column.heading, column.width)))
        cells.append(
            rf"\begin{{tabular}}[b]{{@{{}}{'lr'[column.numeric]}@{{}}}}{lines}\end{{tabular}}"
        )
    return rf"\toprule {' & '.join(cells)} \\ \midrule"


def _escaped(text: str) -> str:
    """Users' text stays text. A word too long for a column may break anywhere."""
    text = re.sub(r"\S{20,}", lambda word: "\N{ZERO WIDTH SPACE}".join(word[0]), text)
    return text.translate(_ESCAPES)
