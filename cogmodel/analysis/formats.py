"""Tables as CSV and JSON, and figures as images. Whatever users typed stays text."""

import io
import json
import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_AN_INCH = 300
_SCREEN_DOTS = 115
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


def to_image(figure: "Figure", kind: str) -> bytes:
    """A figure as `png` or `pdf`. It keeps the layout of its first drawing, which is slow."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such names in full.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(content := io.BytesIO(), format=kind, dpi=_DOTS_AN_INCH)
    return content.getvalue()


def for_notebook(figure: "Figure") -> tuple[bytes, dict[str, int]]:
    """A figure as PNG, with the width at which a notebook is to show it."""
    return to_image(figure, "png"), {"width": round(_SCREEN_DOTS * figure.get_figwidth())}


def to_json(value: Any) -> str:
    """Strict JSON. Tables become lists of rows, and what is not estimable becomes null."""
    return json.dumps(plain(value), indent=2, allow_nan=False)


def plain(value: Any) -> Any:
    """A value in Python's own types, with None for what is missing."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, dict | pd.Series):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    missing = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if missing else value
