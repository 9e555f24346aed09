"""Who is simulated on an item list, whichever paradigm it is of."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cogmodel.analysis.choice.simulated import Choosers
from cogmodel.analysis.phrase.simulated import Readers
from cogmodel.analysis.simulated import Population
from stimuli.choice import read_list
from stimuli.io.errors import InputError, as_spelled_in, check_choice
from stimuli.io.frames import Frame
from stimuli.io.tables import MissingColumnError
from stimuli.phrase.items import BUILT_IN_LISTS, ITEM_LISTS, MODES, read_item_rows
from stimuli.phrase.trials import ALL_READINGS, Trial
from stimuli.responses import is_practice

_CHOICE = "choice"


def phrase_population(
    items: Path | Frame | None,
    *,
    hierarchical_share: float,
    lapse_rate: float,
    mode: str,
    other_reading: str,
) -> tuple[Readers, tuple[Trial, ...]]:
    """Participants in the phrase task, and the test items of their list."""
    other_reading = as_spelled_in(ALL_READINGS, other_reading)
    check_choice("other reading", other_reading, ALL_READINGS[1:])
    people = Readers(
        hierarchical_share=hierarchical_share,
        lapse_rate=lapse_rate,
        mode=mode,
        other_reading=other_reading,
    )
    rows = read_item_rows(items or ITEM_LISTS[mode])
    tested = [trial for trial, row in rows if not is_practice(row.cells)]
    return people, tuple(dict.fromkeys(tested or (trial for trial, _ in rows)))


def any_population(
    items: Path | Frame | None,
    *,
    hierarchical_share: float,
    lapse_rate: float,
    mode: str,
    other_reading: str,
    columns: Mapping[str, str] | None,
) -> tuple[Population, Sequence[Any]]:
    """The same for either paradigm. A choice list needs no mode: its columns show what it is."""
    check_choice("mode", mode, (*MODES, _CHOICE))
    must_be_choice = mode == _CHOICE or bool(columns)
    listed = None
    if must_be_choice or (items and str(items).lower() not in BUILT_IN_LISTS):
        try:
            listed = read_list(items or "question", columns)
        except MissingColumnError:
            if must_be_choice:
                raise
    if listed is None:
        return phrase_population(
            items,
            hierarchical_share=hierarchical_share,
            lapse_rate=lapse_rate,
            mode=mode,
            other_reading=other_reading,
        )
    if other_reading != "linear":
        raise InputError("--other-reading belongs to the phrase task. Drop it for a choice list.")
    tested = [item for item in listed if not is_practice(item.columns)] or listed.items
    return Choosers(hierarchical_share=hierarchical_share, lapse_rate=lapse_rate), tested
