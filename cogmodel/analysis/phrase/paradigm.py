"""The phrase task as participants do it, by pointing or by saying yes or no."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.measures import Link, response_times, share_of
from cogmodel.analysis.paradigm import SESSION, BadRows, ItemFinder, Paradigm, how_answered
from cogmodel.analysis.phrase.item_list import phrase_finder, spelled_alike
from cogmodel.analysis.phrase.labels import words_in_words
from stimuli.io.cells import unguarded
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame
from stimuli.io.numbers import is_missing
from stimuli.phrase.items import BUILT_IN_LISTS, slips, taught_answer
from stimuli.phrase.scoring import critical, score
from stimuli.phrase.trials import ORDINALS, READINGS, Kind, Object, Trial, answer_text, answers_to
from stimuli.phrase.world import World
from stimuli.responses import VERDICTS


class PhraseParadigm(Paradigm):
    """An item is a phrase and a picture, and an answer follows either reading, both or neither."""

    name = "phrase"
    default_mode = "pointing"
    identity: ClassVar = ["phrase", "picture"]
    required = ("phrase", "picture")
    optional_columns = ("text",)
    derived: ClassVar = {"kind": [kind.value for kind in Kind], "ordinal": list(ORDINALS)}
    built_in_lists = tuple(BUILT_IN_LISTS)
    has_training = True
    measures = tuple(share_of(reading, reading) for reading in READINGS)
    # Where the readings differ, the answer is what is in question, and none is an error.
    times = response_times("response times", lambda rows: rows["passed"] != 0)
    links = (Link("answer", "answer", "hierarchical answers"),)

    topic = "Hierarchical or linear readings of a phrase"
    description = (
        "A trial is a phrase and a row of objects. On the hierarchical reading, the ordinal counts "
        "the objects that fit the phrase's other words. On the linear reading it counts all "
        "objects, and the one that it reaches must fit those words (Coopmans et al., 2021)."
    )
    measures_in_words = "Percent of answers that follow each reading."
    controls_in_words = "trials where the readings agree"
    no_critical_answer = "no answer that separates the readings"

    def read_list(self, source: Path | Frame, columns: Mapping[str, str]) -> ItemFinder:
        return phrase_finder(source, columns)

    def parse(self, cells: Mapping[str, str]) -> dict[str, Any]:
        _check_none(cells["response"], cells.get("rt"))
        item = spelled_alike(cells)
        response = _response(cells["response"], item["picture"].count(" ") + 1)
        return {**item, "response": response, "text": unguarded(cells.get("text", ""))}

    def taught(self, cells: Mapping[str, str]) -> str:
        return taught_answer(cells)

    def bad_rows(self, trials: pd.DataFrame) -> Iterator[BadRows]:
        yield _stray_verdicts(trials)
        yield from _misspelt_phrases(trials)

    def score(self, answers: pd.DataFrame) -> pd.DataFrame:
        scored = score(answers)
        control = ~scored["readings_differ"]
        return scored.assign(
            control=control, passed=scored["hierarchical"].astype(float).where(control)
        )

    def score_runs(self, answers: pd.DataFrame, mode: str) -> pd.DataFrame:
        if mode == "verification":
            verdicts = np.where(answers["response"] == "absent", "no", "yes")
            answers = answers.assign(response=verdicts)
        return self.score(answers)

    def modes(self, trials: pd.DataFrame) -> pd.Series:
        """Yes and no make a verification trial. A timeout has the mode of the trials near it."""
        mode = trials["response"].isin(VERDICTS).map({True: "verification", False: "pointing"})
        mode = mode.where(trials["response"] != "")
        for keys in (SESSION, ["group"]):
            mode = mode.fillna(mode.groupby([trials[key] for key in keys]).transform("first"))
        return mode.fillna(self.default_mode)

    def compared(self, scored: pd.DataFrame, mode: str) -> pd.Series:
        return critical(scored["kind"], mode)

    def example(self, items: pd.DataFrame) -> str:
        if items.empty:
            return ""
        ordinal, rest = max(items["phrase"]).replace("_", " ").split(maxsplit=1)
        return (
            f"So “{ordinal} {rest}” is the {ordinal} of those that fit “{rest}”, or else the "
            f"{ordinal} of all."
        )

    def materials(self, trials: pd.DataFrame) -> Iterator[str]:
        texts = trials[self.identity].drop_duplicates().itertuples(index=False)
        items = [Trial.parse(*item) for item in texts]
        lengths = apa.span([len(item.picture) for item in items])
        yield f"A row had {lengths} objects. {words_in_words(World.of(items))}"

    def procedure(self, settings: Mapping[str, Any]) -> Iterator[str]:
        match settings:
            case {"mode": "pointing", "position_keys": positions, "absent_key": absent}:
                action = "clicked on the object that the phrase named, or on a button for none"
                keys = "left, right and down to move a marker, and the space bar to choose"
                if positions:
                    keys = f"{positions[0]} to {positions[-1]} and {absent or 0}"
                yield how_answered(action, keys, settings)
            case {"mode": "verification", "yes_key": yes, "no_key": no}:
                action = (
                    "clicked on yes or no, for whether the picture had the object that was named"
                )
                yield how_answered(action, f"{yes} and {no}", settings)


PHRASE = PhraseParadigm()


@lru_cache(maxsize=2**8)
def _response(cell: str, length: int) -> str:
    text = re.sub(r"^num_|[.,]0+$", "", cell.lower())
    text = "" if is_missing(text) else {"y": "yes", "n": "no"}.get(text, text)
    if text not in (*map(answer_text, answers_to(length)), *VERDICTS, ""):
        raise InputError(
            f"{cell!r} is not a response. Write a position from 1 to {length}, 'absent', 'yes' or "
            "'no', or leave the cell empty for a timeout. --recode response:j=yes translates a "
            "lab's own codes, and --select COLUMN=VALUE keeps only the rows with answers."
        )
    return text


def _check_none(response: str, rt: str | None) -> None:
    """PsychoPy writes None for no answer, but then it has no time either."""
    if response.lower() == "none" and (response != "None" if rt is None else not is_missing(rt)):
        raise InputError(
            f"the response {response!r} may mean that the object is absent, or a timeout. Say "
            "which, with --recode response:none=absent or --recode response:none= for a timeout."
        )


def _stray_verdicts(trials: pd.DataFrame) -> BadRows:
    answered = trials[trials["response"] != ""]
    verdict = answered["response"].isin(VERDICTS)
    usual = verdict.groupby([answered[key] for key in SESSION]).transform("mean") > 0.5
    return answered[verdict != usual], (
        "participant {participant!r} has both positions and yes or no in one session, such as "
        "{response!r} here. Correct it, or tell the two tasks apart with a 'session' column."
    )


def _misspelt_phrases(trials: pd.DataFrame) -> Iterator[BadRows]:
    """A word that no picture has would make its trials controls without a target.

    Rows with a `text` are as the experiment wrote them, from a list that was checked.
    """
    names = set(" ".join(trials["picture"].unique()).split())
    shown = {word for name in names for word in Object.parse(name).words}
    typed = trials[trials["text"] == ""]
    said = {word: phrase for phrase in typed["phrase"].unique() for word in phrase.split()[1:]}
    for word, meant in slips(sorted(said.keys() - shown), shown):
        problem = f"no picture has {word!r}. If it is a slip for {meant!r}, correct it."
        yield typed[typed["phrase"] == said[word]], f"{problem} If not, add a column 'text'."
