"""Tables as LaTeX, which xltabular fits to the text's width and breaks over pages."""

import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from statistics import mean

from cogmodel.analysis.report.columns import LONGEST_WORD, Column, side_by_side
from cogmodel.analysis.report.markup import styled, with_minus_signs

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
        "\N{ZERO WIDTH SPACE}": r"\penalty500{}",
        "\N{FIGURE SPACE}": r"\phantom{0}",
        "\N{NO-BREAK SPACE}": "~",
        "\N{PRIME}": "$'$",
        "η": r"$\eta$",
        "²": r"\textsuperscript{2}",
    }
)
_STYLES = {"plain": "{}", "italic": r"\textit{{{}}}", "subscript": r"\textsubscript{{{}}}"}
_LONG_WORD = re.compile(rf"\S{{{LONGEST_WORD + 1},}}")
_SMALL = r"\fontsize{9}{11}\selectfont\setlength{\tabcolsep}{4pt}"
_MOST_ROWS_FLOATING, _MOST_LETTERS_FLOATING = 30, 2000


def to_latex(name: str, caption: str, columns: Sequence[Column]) -> bytes:
    """A table with the label ``tab:NAME``. A small one floats, also in a two-column paper."""
    label = label_of("Table", name)
    title = rf"\caption{{{escaped(caption)}}}\label{{{label}}}"
    first, *others = side_by_side(columns)
    letters = sum(len(cell) for column in columns for cell in column.cells)
    if others or len(first[0].cells) > _MOST_ROWS_FLOATING or letters > _MOST_LETTERS_FLOATING:
        parts = [_long_table(first, label, title), *(_long_table(part, label) for part in others)]
        lines = [rf"{{{_SMALL}\setlength{{\LTcapwidth}}{{\linewidth}}", *chain(*parts), "}"]
    else:
        body = _environment("tabularx", first, [_header(first)])
        lines = [r"\begin{table}", title, rf"\medskip{_SMALL}", *body, r"\end{table}"]
    return "\n".join([*lines, ""]).encode()


def label_of(kind: str, name: str) -> str:
    """``tab:NAME`` or ``fig:NAME``."""
    return f"{kind[:3].lower()}:{re.sub(r'[^A-Za-z0-9-]', '-', name)}"


def _long_table(columns: Sequence[Column], label: str, title: str = "") -> list[str]:
    continued = rf"\multicolumn{{{len(columns)}}}{{l}}{{\tablename~\ref{{{label}}}, continued}}"
    header = _header(columns)
    heads = [rf"{title or continued}\\", header, r"\endfirsthead", rf"{continued}\\", header]
    return _environment("xltabular", columns, [*heads, r"\endhead"])


def _environment(name: str, columns: Sequence[Column], heads: list[str]) -> list[str]:
    """The first column and any with long text share the width that the others leave."""
    shares = {n: c.width for n, c in enumerate(columns) if n == 0 or c.wraps}
    kinds = ["r" if column.numeric else "l" for column in columns]
    for place, share in shares.items():
        size = share / mean(shares.values())
        kinds[place] = rf">{{\hsize={size:.3f}\hsize\raggedright\arraybackslash}}X"
    rows = zip(*(map(escaped, column.aligned()) for column in columns), strict=True)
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
        lines = r"\\".join(map(escaped, textwrap.wrap(column.heading, column.width)))
        cells.append(
            rf"\begin{{tabular}}[b]{{@{{}}{'lr'[column.numeric]}@{{}}}}{lines}\end{{tabular}}"
        )
    return rf"\toprule {' & '.join(cells)} \\ \midrule"


@lru_cache(maxsize=2**12)
def escaped(text: str) -> str:
    """Users' text stays text. A word too long for a column may break anywhere."""
    pieces = []
    for piece, style in styled(with_minus_signs(text)):
        breakable = _LONG_WORD.sub(lambda word: "\N{ZERO WIDTH SPACE}".join(word[0]), piece)
        pieces.append(_STYLES[style].format(breakable.translate(_ESCAPES)))
    return "".join(pieces)
