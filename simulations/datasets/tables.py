"""From a data set's own files to a response table and an item list."""

import hashlib
import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from simulations.datasets.recipe import Column, Recipe
from stimuli.io.cells import header_key, without_zeros
from stimuli.io.errors import InputError
from stimuli.io.files import File
from stimuli.io.formats import RawTable, tables_in
from stimuli.io.frames import Frame
from stimuli.io.tables import closest_header, read_table
from stimuli.responses import TRAINING_PHASE

_FILE = "@file"
_HEADER = re.compile(r"\{([^{}]*)\}")
_TEXTS = ("sentence", "context", "target", "rival")
_OF_ANSWERS = ("participant", "group", "response", "correct", "rating", "rt", "question_correct")


def response_table(recipe: Recipe, files: Sequence[Path]) -> pd.DataFrame:
    """The recipe's columns. People are numbered, since such files may hold recruitment IDs."""
    templates = (column.template for column in recipe.columns.values())
    wanted = {header_key(header) for one in templates for header in _HEADER.findall(one)}
    keys, labels = list(map(header_key, recipe.join_on)), {Path(one).name for one in recipe.labels}
    sought = sorted(wanted.union(keys) - {_FILE})
    theirs = _joined([file for file in files if file.name not in labels] or files, sought)
    if of_labels := [file for file in files if file.name in labels]:
        added = _joined(of_labels, sought).drop(columns=_FILE)
        if keys and set(keys) <= set(added) & set(theirs):
            added = added[[*keys, *added.columns.difference(theirs.columns)]]
            theirs = theirs.merge(added.drop_duplicates(keys), on=keys)
    for header in sorted(wanted - set(theirs.dropna(axis="columns"))):
        raise InputError(
            f"{files[0]}: the recipe {recipe.name} needs a column called {header!r}. "
            f"Give all of its files as they are at {recipe.source}."
        )
    ours = pd.DataFrame({name: _made(column, theirs) for name, column in recipe.columns.items()})
    if (found := checksum(ours)) != recipe.checksum:
        raise InputError(
            f"{files[0]}: these {len(ours):,} rows have the checksum {found}, and the recipe "
            f"{recipe.name} has {recipe.checksum or 'none'}. Give all of its files as they are at "
            f"{recipe.source}. For other data, put that checksum into a recipe of your own."
        )
    if "participant" in ours:
        ours["participant"] = pd.factorize(ours["participant"])[0] + 1
    return ours


def checksum(table: pd.DataFrame) -> str:
    """Of the answers, so it is the same in any file format and order, and under other IDs."""
    columns = [table[name].map(without_zeros) for name in sorted(table) if name != "participant"]
    rows = sorted(map("\t".join, zip(*columns, strict=True)))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()


def has_training(people: pd.DataFrame) -> bool:
    """Whether each person had training rows, which their own model should get too."""
    return "phase" in people and bool((people["phase"] == TRAINING_PHASE).any())


def item_list(people: pd.DataFrame) -> pd.DataFrame:
    """Each text of the test once, with the columns in which its rows agree."""
    texts = [name for name in _TEXTS if name in people]
    if not texts:
        raise InputError("the recipe has no column 'sentence', or 'target' and 'rival'. Add them.")
    rows = people[(people[texts] != "").any(axis="columns")]
    if has_training(people):
        rows = rows[rows["phase"] != TRAINING_PHASE]
    agree = rows.groupby(texts).nunique().max() == 1
    columns = [name for name in rows if agree.get(name, True) and name not in _OF_ANSWERS]
    return rows[columns].drop_duplicates().sort_values(texts)


def _joined(files: Sequence[Path], headers: Sequence[str]) -> pd.DataFrame:
    parts = []
    for file in files:
        table = _r_data_frame(file) if File(file).suffix == ".rds" else tables_in(File(file))[0]
        titles = set(map(header_key, closest_header(table, set(headers)).cells))
        rows = read_table(table, sorted(titles.intersection(headers)))
        parts.append(pd.DataFrame([cells for _, cells in rows]).assign(**{_FILE: file.name}))
    return pd.concat(parts, ignore_index=True).replace("NA", "")


def _r_data_frame(path: Path) -> RawTable:
    import rdata

    content = io.BytesIO(File(path).unpacked())
    try:
        with warnings.catch_warnings(action="ignore"):  # It knows a tibble only as a data frame.
            frame = rdata.read_rds(content)
    except Exception:  # Its parser has no error of its own.
        frame = None
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{path} holds no data frame of R. Download it again.")
    return Frame(frame, path.name)


def _made(column: Column, theirs: pd.DataFrame) -> pd.Series:
    first, *rest = _HEADER.split(column.template)
    cells = pd.Series(first, theirs.index)
    for header, text in zip(rest[::2], rest[1::2], strict=True):
        cells = cells + theirs[header_key(header)] + text
    return cells.map({cell: column.translated(cell) for cell in cells.unique()})
