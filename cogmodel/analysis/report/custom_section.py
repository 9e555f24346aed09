"""A section of the user's own text, tables and figures."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis.report.document import CaptionedFigure, Paragraphs, Section, Table
from stimuli.io.errors import InputError

OWN_SECTION = "own-"
"""How the names of such sections start."""


def custom_section(
    title: str, text: str, tables: Mapping[str, Any], figures: Mapping[str, Any]
) -> Section:
    """The arguments are those of `Report.add_section`."""
    if not (words := re.findall(r"[^\W_]+", title.lower())):
        raise InputError("a section needs a title. Give it one with letters or digits.")
    if not isinstance(text, str) or not all(isinstance(m, Mapping) for m in (tables, figures)):
        raise InputError('give each table or figure with its caption: tables={"Caption.": table}.')
    section = Section(f"{OWN_SECTION}{'-'.join(words)[:60]}", title)
    if text.strip():
        section.blocks.append(Paragraphs(re.split(r"\s*\n\s*\n\s*", text.strip())))
    for number, (caption, drawn) in enumerate(figures.items(), start=1):
        if not isinstance(figure := getattr(drawn, "figure", drawn), Figure):
            raise InputError(f"{caption!r} is no figure. Give a matplotlib figure or its axes.")
        section.blocks.append(CaptionedFigure(f"figure-{number}", caption, figure))
    for number, (caption, table) in enumerate(tables.items(), start=1):
        if not isinstance(table, pd.DataFrame | pd.Series) or table.empty:
            raise InputError(f"{caption!r} is no table, or is empty. Give a pandas DataFrame.")
        section.blocks.append(_table(f"table-{number}", caption, pd.DataFrame(table)))
    return section


def _table(name: str, caption: str, given: pd.DataFrame) -> Table:
    """An index of more than row numbers becomes columns, and dates or the like become text."""
    has_labels = any(given.index.names) or not pd.api.types.is_integer_dtype(given.index)
    data = given.reset_index(drop=not has_labels, allow_duplicates=True)
    data.columns = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in data]
    if data.columns.has_duplicates:
        raise InputError(f"two columns of {caption!r} have one name. Rename one of them.")
    for heading, cells in data.items():
        if not pd.api.types.is_numeric_dtype(cells):
            data[heading] = [None if pd.isna(cell) is True else str(cell) for cell in cells]
    columns = {heading: lambda row, n=n: _cell(row[n]) for n, heading in enumerate(data, start=1)}
    return Table(name, caption, data, columns)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:.2f}"
    return str(value)
