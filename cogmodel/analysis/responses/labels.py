"""Labels that rows should agree on: a text's item, condition and levels, and a group's name."""

from collections.abc import Collection, Sequence

import pandas as pd

from cogmodel.analysis.design import factor_column
from cogmodel.analysis.paradigm import AGENT, SESSION
from cogmodel.analysis.responses.identities import refuse
from cogmodel.analysis.responses.sources.source import Source
from stimuli.io.errors import InputError

SIMULATED = " (simulated)"
_FEW = 1 / 5
"""Up to this share of texts with two labels have a typo. With more, the label is the trial's."""
_OF_TRIALS = ("block", "trial", "target_side", "device", "interrupted")
"""The lab's own columns that change within a session."""
_QUOTED = 120


def commonest_spelling(names: pd.Series) -> pd.Series:
    """Letter case makes no difference."""
    spellings = names.value_counts().sort_index().sort_values(kind="stable").index
    return names.str.lower().map({spelling.lower(): spelling for spelling in spellings})


def group_names(trials: pd.DataFrame) -> pd.Series:
    """Each in one spelling. Simulated participants get a group that says so."""
    folded, names = trials["group"].str.lower(), commonest_spelling(trials["group"])
    with_real = ~trials["simulated"].groupby(folded).transform("all")
    unmarked = trials["simulated"] & (with_real | ~folded.str.contains("simulated"))
    return names.mask(unmarked, names + SIMULATED)


def fill_blanks(trials: pd.DataFrame, identity: list[str], factors: Sequence[str]) -> pd.DataFrame:
    """Give an empty label what the text's other rows have.

    A factor that is empty for many texts is so on purpose.
    """
    trials = trials.fillna(dict.fromkeys(map(factor_column, factors), ""))
    text = trials.groupby(identity).ngroup()
    filled = {}
    for column in ("item_set", "condition", *map(factor_column, factors)):
        if column in trials and (blank := trials[column] == "").any():
            given = trials[column].mask(blank).groupby(text)
            levels = given.transform("nunique")
            fillable = blank & (levels == 1)
            is_typo = (levels <= 1).all() and text[fillable].nunique() <= _FEW * text.nunique()
            if is_typo or column in ("item_set", "condition", factor_column("condition")):
                filled[column] = trials[column].mask(fillable, given.transform("first"))
    return trials.assign(**filled)


def with_items(
    trials: pd.DataFrame, identity: list[str], sources: Sequence[Source]
) -> pd.DataFrame:
    """Where other critical texts have an item, one without is an item by itself, or an error."""
    numbered = (trials["item_set"] != "") & ~trials["control"]
    blank = (trials["item_set"] == "") & ~trials["control"]
    if not (numbered.any() and blank.any()):
        return trials
    beside = numbered.groupby([trials[key] for key in [*AGENT, "condition"]]).transform("any")
    from_lab = trials["file"].map(lambda file: bool(sources[file].sidecar))
    problem = (
        "the item is empty, and no other row with this text has it. "
        "Fill it in, or give a list that has it with --items."
    )
    refuse((trials[blank & beside & trials["selected"] & ~from_lab], problem), sources)
    texts = trials.loc[blank, identity].agg(" / ".join, axis="columns")
    return trials.assign(item_set=trials["item_set"].mask(blank, texts))


def check_labels(
    trials: pd.DataFrame,
    identity: list[str],
    sources: Sequence[Source],
    factors: Sequence[str],
    settled: Collection[str],
) -> None:
    """Refuse a text with two labels, as after a correction. The item list has `settled` some."""
    versions = [source.sidecar.get("item_file", {}).get("sha256") for source in sources]
    trials = trials.assign(
        text=trials.groupby(identity).ngroup(), version=trials["file"].map(versions.__getitem__)
    )
    trials = trials[(~trials["control"]).groupby(trials["text"]).transform("any")]
    columns = {name: factor_column(name) for name in factors if name not in _OF_TRIALS}
    for name, column in (columns | {"condition": "condition", "item": "item_set"}).items():
        if name in settled or column not in trials:
            continue
        labelled = trials.assign(label=trials[column].str.casefold())[trials[column] != ""]
        if name == "item":  # Each group may have a list of its own, numbered from 1.
            labelled["text"] = labelled.groupby(["group", "text"]).ngroup()
        if len(typos := _typos(labelled)):
            rows = typos[typos["text"] == typos["text"].iloc[0]].drop_duplicates("label")
            first, second = rows.head(2).to_dict("records")
            text = " ".join(first[part] for part in identity[:2]).strip()[:_QUOTED]
            raise InputError(
                f"{sources[second['file']].path}, row {second['row']}: the {name} of “{text}” is "
                f"{second[column]!r} in session {second['session']} of participant "
                f"{second['participant']!r}, but {first[column]!r} in session {first['session']} "
                f"of {first['participant']!r} ({sources[first['file']].path}, row {first['row']}). "
                "Give the correct item list with --items, which settles it."
            )


def _typos(trials: pd.DataFrame) -> pd.DataFrame:
    """The rows of texts with several labels, unless that is the design."""

    def varies(rows: pd.DataFrame, within: list[str]) -> pd.Series:
        return rows.groupby(within)["label"].transform("nunique") > 1

    differing = varies(trials, ["text"])
    if not differing.any():
        return trials[differing]
    is_of_people = not varies(trials, SESSION).any()
    if is_of_people or varies(trials, [*SESSION, "text"]).any():
        return trials.head(0)
    recurring = trials.loc[trials.duplicated("text"), "text"].nunique()
    if trials.loc[differing, "text"].nunique() <= _FEW * recurring:
        return trials[differing]
    from_lab = trials[trials["version"].notna()]
    if varies(from_lab, ["version", "text"]).any():
        return trials.head(0)
    return from_lab[varies(from_lab, ["text"])]
