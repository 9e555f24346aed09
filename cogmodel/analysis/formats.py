"""Tables as CSV, LaTeX and JSON, and figures as images. Whatever users typed stays text."""

import io
import json
import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # At the start of a row, these two would belong to the line break before it.
        "*": "{*}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "η": r"$\eta$",
        "²": r"\textsuperscript{2}",
    }
)
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """CSV in which an apostrophe keeps spreadsheets from running text as a formula."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "boolean"]):
        if formulas := [cell for cell in table[name].unique() if str(cell).startswith(_FORMULA)]:
            cells = table[name].astype(object)
            safe[name] = cells.mask(cells.isin(formulas), "'" + cells.astype(str))
    safe.columns = [f"'{name}" if str(name).startswith(_FORMULA) else name for name in safe]
    content = io.BytesIO()
    safe.to_csv(content, sep=separator, index=False, float_format="%.10g", lineterminator="\n")
    return content.getvalue()


def to_latex(caption: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """A table for the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption.translate(_LATEX)}}}",
        rf"\begin{{tabular}}{{{'l' * len(header)}}}",
        r"\toprule",
        line(header),
        r"\midrule",
        *map(line, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


def to_image(figure: "Figure", kind: str) -> bytes:
    """A figure as `png` or `pdf`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such names in full.
        figure.savefig(content := io.BytesIO(), format=kind, dpi=200)
    return content.getvalue()


def to_json(value: Any) -> str:
    """Strict JSON. Tables become lists of rows, and what is not estimable becomes null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, dict | pd.Series):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    missing = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if missing else value
