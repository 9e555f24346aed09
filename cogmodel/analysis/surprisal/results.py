"""A folder of models' surprisals on a list of sentences as tables."""

from functools import cached_property, partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa
from cogmodel.analysis.list_results import NO_CONDITION, ListResults
from cogmodel.analysis.surprisal.figures import sentences_figure, words_figure
from cogmodel.runs import surprisals
from stimuli.reading import Sentence, SentenceList

_OF_A_WORD = ("position", "word", "surprisal", "why_missing", "region", "from_critical")
_OF_A_SENTENCE = ("words", "log_probability", "why_missing")
_WITH_A_PART_PER_WORD = ["segments", "regions", "distractors"]
MEANS = ("log_probability", "surprisal", "critical")


class SurprisalResults(ListResults[Sentence, SentenceList]):
    """Pretrained or trained models' surprisals on one list. `print` gives the main table."""

    task = surprisals.TASK
    description = "Language models read sentences, and gave the surprisal of each word."
    tables = ("summary", "answers", "sentences")
    _version, _list = Sentence, SentenceList
    _our_columns = ("model", "run", *_OF_A_WORD, *_OF_A_SENTENCE)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """A row per run and word of `items`.

        `model`, `run`: who read it. A pretrained model has only run 1.
        `sentence`, `position`, `word`: the position counts from 1.
        `surprisal`: in bits. Where it is empty, `why_missing` has the reason.
        `region`, `from_critical`: the latter is 0 at the critical word. Empty if the list has none.
        The list's other columns, as text. One with a name from here gets the ending `_in_list`.
        """
        listed = self._columns.drop(columns=_WITH_A_PART_PER_WORD, errors="ignore")
        words = pd.DataFrame(self.items.word_table()).merge(listed, on="sentence")
        words["from_critical"] = words["from_critical"].astype("Int64")
        scores = self._scores[self._scores["position"] != surprisals.WHOLE]
        table = _side_by_side(scores[["model", "run", "surprisal", "why_missing"]], words)
        return _starting_with(table, _OF_A_WORD)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        """A row per run and sentence of `items`, with `model`, `run` and the list's columns.

        `words`: how many it has.
        `log_probability`: the natural log. For a masked model, it is the pseudo-log-likelihood.
        `why_missing`: the reason, where that is empty.
        """
        scores = self._scores[self._scores["position"] == surprisals.WHOLE]
        scores = scores.assign(log_probability=-np.log(2) * scores["surprisal"])
        table = _side_by_side(
            scores[["model", "run", "log_probability", "why_missing"]],
            self._columns.assign(words=[len(sentence.words) for sentence in self.items]),
        )
        return _starting_with(table, _OF_A_SENTENCE)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per `model` and `condition`, with its numbers of `sentences` and `runs`.

        `log_probability` is the mean of its sentences, and `surprisal` that of their words. If the
        list marks critical words, `critical` is the mean surprisal of those. Each mean is over
        what has a score, and `missing` says what has none.
        """
        keys, words = ["model", "condition"], self.answers
        table = self.sentences.groupby(keys, sort=False).agg(
            sentences=("sentence", "nunique"),
            runs=("run", "nunique"),
            log_probability=("log_probability", "mean"),
        )
        table["surprisal"] = words.groupby(keys)["surprisal"].mean()
        if words["from_critical"].notna().any():
            critical = words[words["from_critical"] == 0]
            table["critical"] = critical.groupby(keys)["surprisal"].mean()
        return table.reset_index()

    def _without_scores(self) -> list[str]:
        sentences = []
        for table, score, unit in (
            (self.answers, "surprisal", "word"),
            (self.sentences, "log probability", "sentence"),
        ):
            for model, rows in table.groupby("model", sort=False):
                identity = ["sentence", "position"] if unit == "word" else ["sentence"]
                lacking = rows[rows["why_missing"] != ""]
                for reason, alike in lacking.groupby("why_missing", sort=False):
                    share = self._share(alike, rows, identity, unit)
                    sentences.append(
                        f"The model {self.new_names.get(model, model)} has no {score} for "
                        f"{share}, because {reason}."
                    )
        return sentences

    @property
    def has_critical_words(self) -> bool:
        """Whether any model has a surprisal for a word that the list marks as critical."""
        return "critical" in self.summary and bool(self.summary["critical"].notna().any())

    def figure(self) -> Figure:
        """Surprisal around the critical word or, without one, each sentence's log probability."""
        if self.has_critical_words:
            return words_figure(self._labelled(self.answers), is_sample=self.is_sample)
        sentences = self._labelled(self.sentences)
        masked = {name: f"{name} (pseudo-log-likelihood)" for name in self._masked}
        return sentences_figure(sentences.replace({"model": masked}), is_sample=self.is_sample)

    @property
    def labelled_summary(self) -> pd.DataFrame:
        """`summary` as readers get it, without the `runs` of pretrained models."""
        table = self._labelled(self.summary).replace({"condition": {"": NO_CONDITION}})
        return table if self.is_sample else table.drop(columns="runs")

    @property
    def legend(self) -> str:
        """What the columns of `summary` are."""
        legend = "The mean log probability of a sentence, and the mean surprisal in bits of a word"
        legend += " and of the critical word." if "critical" in self.summary else "."
        if self._masked:
            legend += f" For {apa.listed(self._masked)}, the first is a pseudo-log-likelihood."
        return legend

    def overview(self) -> list[str | pd.DataFrame]:
        table = self.labelled_summary
        means = {
            name: table[name].map(partial(apa.number, digits=2)) for name in MEANS if name in table
        }
        return [table.assign(**means), "", self.legend, *self._notes]

    @property
    def _masked(self) -> list[str]:
        return [
            condition.get("label", self._names[name])
            for name, condition in self.conditions.items()
            if condition.get("architecture") == "masked"
        ]

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(model=table["model"].replace(self.new_names))

    @cached_property
    def _scores(self) -> pd.DataFrame:
        """The stored rows of `items`: in each run, a sentence's own and then those of its words."""
        stored = self._tested([1 + len(sentence.words) for sentence in self._listed])
        return stored.assign(why_missing=stored["why_missing"].astype(str))


def _side_by_side(scores: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """Each run's scores beside what they are of."""
    repeated = scored.iloc[np.arange(len(scores)) % len(scored)]
    return pd.concat([t.reset_index(drop=True) for t in (scores, repeated)], axis="columns")


def _starting_with(table: pd.DataFrame, columns: tuple[str, ...]) -> pd.DataFrame:
    first = ["model", "run", "sentence", *columns]
    return table[[*first, *table.columns.drop(first)]]
