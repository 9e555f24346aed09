"""People's training rows: what each was taught, in which order, and whether they learned it.

A trial and a training row share the number of their `learner`, which outlasts new names for
groups and codes for IDs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.design import in_natural_order
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.rows.columns import Contents, TableReader
from cogmodel.analysis.responses.rows.parsing import is_training_row, label, trial_of
from stimuli.io import numbers
from stimuli.io.errors import InputError, located
from stimuli.responses import DEFAULT_GROUP, FEEDBACK, TRAINING_PHASE
from stimuli.teaching import check_phase, meets, teaching_of

UNREAD = "Tables whose training rows could not be read"
"""A table without the column `taught` may call its practice so, and is not refused for it."""
_WHO = ["group", "participant", "simulated"]


def read_training(table: Contents, reader: TableReader, account: Account) -> pd.DataFrame:
    """A table's training rows, as trials with `taught`, `teaching`, `criterion` and their place."""
    paradigm, rows = table.paradigm, []
    if not (paradigm and paradigm.has_training):
        return pd.DataFrame()
    for number, cells in table.rows:
        # All that someone saw in one of our sessions is their experience, whatever is selected.
        if is_training_row(cells, paradigm, reader) and (
            table.source.sidecar or reader.selector.stays(cells)
        ):
            try:
                rows.append(_row(cells | {"phase": TRAINING_PHASE}, number, paradigm, reader))
            except InputError as error:
                message = f"{table.source.path}, row {number}: {error}"
                if "taught" in cells:
                    raise InputError(message) from None
                account.names[UNREAD].append(message.removesuffix("."))
                return pd.DataFrame()
    if "phase" not in reader.selector.columns:
        kinds = {(row.cells.get("phase"), row.cells.get("teaching")): row for row in table.rows}
        for number, cells in kinds.values():
            with located(table.source.path, number):
                check_phase(cells, beside_training=bool(rows))
    return pd.DataFrame(rows)


def _row(
    cells: dict[str, str], row: int, paradigm: Paradigm, reader: TableReader
) -> dict[str, Any]:
    trial = trial_of(cells, row, paradigm, reader)
    listed = reader.listed.row(paradigm, cells)
    lesson = {name: cells.get(name) or listed.get(name, "") for name in ("taught", "teaching")}
    return trial | {
        "group": trial["group"] or DEFAULT_GROUP,
        "taught": paradigm.taught(reader.listed.completed(paradigm, cells, ()) | lesson),
        "teaching": teaching_of(lesson),
        "criterion": _criterion(cells.get("criterion", "")),
        **{name: label(cells.get(name, "")) for name in ("block", "trial")},
    }


def _criterion(cell: str) -> float:
    if numbers.is_missing(cell):
        return np.nan
    try:
        share = float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        share = np.nan
    if not 0 <= share <= 1:
        raise InputError(
            f"the criterion {cell[:50]!r} is no share. Write it as 0.8, or leave the cell empty."
        )
    return share


def with_learners(
    trials: pd.DataFrame, parts: Sequence[pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials with `learner` and `missed_criterion`, and those learners' training in order."""
    if not parts:
        return trials, pd.DataFrame()
    training = pd.concat(parts, ignore_index=True)
    who = pd.concat([trials[_WHO], training[_WHO]], ignore_index=True)
    learner = who.groupby([who["group"].str.lower(), *_WHO[1:]], sort=False).ngroup().to_numpy()
    trials = trials.assign(learner=learner[: len(trials)])
    training = training.assign(learner=learner[len(trials) :])
    training = training[training["learner"].isin(trials["learner"]) & ~_set_aside(training, trials)]
    training = _in_order(training).drop(columns=_WHO)
    training["right"] = training["response"] == training["taught"]
    reached = blocks_of(training).groupby("learner")["reached"].last(skipna=False)
    return trials.assign(missed_criterion=trials["learner"].map(reached) == 0), training


def _set_aside(training: pd.DataFrame, trials: pd.DataFrame) -> np.ndarray:
    """The rows of a session such as a pilot, unless its participant has no other."""
    aside = trials["set_aside"] != ""
    sessions = trials[aside & ~aside.groupby(trials["learner"]).transform("all")]
    keys = ["learner", "file"]
    return pd.MultiIndex.from_frame(training[keys]).isin(pd.MultiIndex.from_frame(sessions[keys]))


def _in_order(training: pd.DataFrame) -> pd.DataFrame:
    """By session, block and trial, or else as stored. Each learner's blocks count from 1."""
    sessions = in_natural_order(training["session"].unique())
    places = training[["learner"]].assign(
        session=pd.Index(sessions).get_indexer(training["session"])
    )
    for name in ("block", "trial"):
        number = pd.to_numeric(training[name], errors="coerce")
        places[name] = number.where(number.notna().groupby(training["learner"]).transform("all"), 0)
    training = training.loc[places.sort_values(list(places), kind="stable").index]
    block = training[["learner", "session", "block"]]
    starts = (block != block.shift()).any(axis="columns")
    by_learner = starts.groupby(training["learner"])
    return training.assign(block=by_learner.cumsum(), trial=by_learner.cumcount() + 1).reset_index(
        drop=True
    )


def blocks_of(training: pd.DataFrame) -> pd.DataFrame:
    """A row per `learner` and `block`. `reached` is 1 or 0, and missing without a criterion."""
    asked = training["teaching"] == FEEDBACK
    blocks = (
        training.assign(asked=asked, right=training["right"] & asked)
        .groupby(["learner", "block"], as_index=False)
        .agg(
            trials=("asked", "size"),
            asked=("asked", "sum"),
            right=("right", "sum"),
            criterion=("criterion", "max"),
        )
    )
    reached = [float(meets(b.right, b.asked, b.criterion)) for b in blocks.itertuples()]
    return blocks.assign(reached=np.where(blocks["criterion"].isna(), np.nan, reached))


def groups_by_training(trials: pd.DataFrame, training: pd.DataFrame) -> pd.Series:
    """A group is split if its members each had training of one condition, and not all the same."""
    if training.empty:
        return trials["group"]
    conditions = training["condition"].str.lower().groupby(training["learner"])
    own = trials["learner"].map(conditions.first().where(conditions.nunique() == 1, ""))
    counted = own.where(trials["set_aside"] == "").groupby(trials["group"])
    unclear = counted.transform(lambda names: (names == "").any()).astype(bool)
    names = own.replace("", np.nan).fillna("no") + " training"
    if set(trials["group"]) != {DEFAULT_GROUP}:
        names = trials["group"] + ", " + names
    return trials["group"].mask((counted.transform("nunique") > 1) & ~unclear, names)
