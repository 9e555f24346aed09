"""Who is compared: groups of people, and models' runs in the role of participants."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.paradigm import PUBLISHED, USUAL_GROUPS, Paradigm

_CERTAIN = 0.0005
"""A model this near to 0 or 1 on average shows as 0.0% or 100.0%, and is tested as that.

What varies in its last decimals would otherwise give a t in the millions.
"""


class ModelGroup(NamedTuple):
    """A condition's runs.

    On people's scale, `answers` has `participant`, the paradigm's identity as categories,
    `trained_on`, and whatever the paradigm scores. Otherwise it has what the links need.
    """

    paradigm: Paradigm
    name: str
    in_words: str
    taught: bool
    """Whether its training showed it the answers that follow a reading."""
    baseline: bool
    answers: pd.DataFrame
    source: str
    is_sample: bool = True
    """False for a pretrained model, which is one observation however often it was asked."""
    caveat: str = ""
    """What a reader must know beside its scores."""
    listed: pd.DataFrame | None = None
    """Its item list with `item_set`, `condition` and the factors, for a report without people."""
    label: str = ""
    """Its name in figures and tables, if `name` is not for readers."""
    brief: str = ""
    """For a plain sentence, if the label is too long: ``the LSTM with ambiguous training``."""
    gloss: str = ""
    """A sentence that explains the terms in its label."""
    uncertainty: Callable[[], pd.DataFrame] | None = None
    """Gives each item's identity and `bits`, the entropy of the answer as a mean over runs."""
    language: str = ""
    """The code of the language in which it read the items, where it could have been another."""

    def trials(self, mode: str, items: pd.DataFrame | None = None) -> pd.DataFrame:
        """The scored answers to some items, but for those that a run was trained on."""
        answers, identity = self.answers[~self.answers["trained_on"]], self.paradigm.identity
        if items is not None:  # Matching categories is far quicker than matching text.
            known = np.all([items[c].isin(answers[c].cat.categories) for c in identity], axis=0)
            answers = answers.merge(items[known].astype(dict(answers[identity].dtypes)))
        scored = self.paradigm.score_runs(answers, mode)
        if self.paradigm.link.kind == "probability":
            chances = scored[self.paradigm.measure.column]
            if (chances - chances.round()).abs().mean() < _CERTAIN:
                scored[self.paradigm.measure.column] = chances.round()
        return scored.astype({"participant": str, "response": str}).assign(group=self.name)


@dataclass(frozen=True)
class Groups:
    """The roles and names of a comparison's groups, without any of their numbers.

    It iterates over people first, then the models, then the baselines.
    """

    people: list[str]
    simulated: set[str]
    """The groups of people that are marked as simulated, whatever their names."""
    models: list[str]
    baselines: list[str]
    key_models: list[str]
    """The models that were never taught a reading; failing that, all."""
    single_models: list[str]
    """Those that are one observation each, and so can only be tested over items."""
    labels: dict[str, str]
    """The readable name of each group that is stored under another."""
    words: dict[str, str]
    briefs: dict[str, str]

    @classmethod
    def of(
        cls,
        people: list[str],
        simulated: set[str],
        models: Sequence[ModelGroup],
        others: Sequence[ModelGroup],
    ) -> "Groups":
        """The `others` are models that are only named."""
        unnamed = {
            group: USUAL_GROUPS[group]
            for group in people
            if group == ("simulated" if group in simulated else "human")
        }
        if len(unnamed) < len(people):  # "The participants" would seem to include the other groups.
            unnamed = {}
        trained, named = [model for model in models if not model.baseline], [*models, *others]
        labels = {group: words.capitalize() for group, words in unnamed.items()}
        briefs = {m.name: m.brief or m.label or m.name for m in named if not m.baseline}
        uses = Counter(briefs.values())
        return cls(
            people=people,
            simulated=simulated,
            models=[model.name for model in trained],
            baselines=[model.name for model in models if model.baseline],
            key_models=[m.name for m in [m for m in trained if not m.taught] or trained],
            single_models=[model.name for model in models if not model.is_sample],
            labels=labels | {model.name: model.label for model in named if model.label},
            words=unnamed | {model.name: model.in_words for model in named},
            briefs={name: brief for name, brief in briefs.items() if uses[brief] == 1},
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self.people + self.models + self.baselines)

    @property
    def samples(self) -> list[str]:
        """The groups of several participants or runs."""
        return [group for group in self if group not in self.single_models]

    @property
    def over_items(self) -> list[str]:
        """Those that are one observation: single models, and people's published means."""
        return [
            group for group in self if group in self.single_models or group.startswith(PUBLISHED)
        ]

    def members(self, group: str) -> str:
        """What a sample consists of."""
        return "participants" if group in self.people else "runs"

    def label(self, group: str) -> str:
        """A group's name in a figure or table."""
        return self.labels.get(group, group)

    def the(self, group: str) -> str:
        """``the group “children”`` or ``the pretrained model gpt2``."""
        return f"the {self.words.get(group, f'group “{group}”')}"

    def in_brief(self, model: str) -> str:
        """As few words as tell a model from the others."""
        return self.briefs.get(model, self.the(model))


def told_apart(studies: Sequence[Sequence[ModelGroup]]) -> list[ModelGroup]:
    """The groups of all studies. A name that several share gets each one's number."""
    uses = Counter((group.paradigm, group.name) for groups in studies for group in groups)
    named = []
    for number, groups in enumerate(studies, start=1):
        for group in groups:
            origin = "" if uses[group.paradigm, group.name] == 1 else f" in study {number}"
            texts = {
                field: getattr(group, field) for field in ("name", "in_words", "label", "brief")
            }
            named.append(group._replace(**{f: text + origin for f, text in texts.items() if text}))
    return named
