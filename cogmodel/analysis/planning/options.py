"""What a researcher assumes of the participants that are to be simulated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from os import PathLike
from typing import Annotated

from cogmodel.analysis.options import TESTS, Exclusions, Options, Recode, Select, Test
from stimuli.io.errors import InputError, check_choice, check_seed, check_share, check_whole_number
from stimuli.io.frames import TableLike
from stimuli.io.options import Columns, Flag, Quiet, Share, among, options_of

EVERY_CONDITION = "all"
MAX_PARTICIPANTS = 10_000
_MOST_SD, _MOST_SIZES = 100, 200
_OF_THE_TASK = ("--min-rt", "--max-rt", "--scale")
"""Of the report's exclusions, those that bear on simulated people too."""
_SD = Annotated[float | None, Flag("SD")]


def _mean(text: str) -> dict[str, float]:
    name, _, mean = text.rpartition("=")
    return {name or EVERY_CONDITION: float(mean.strip().removesuffix("%").removesuffix("ms"))}


_MEAN = Flag("CONDITION=MEAN", names=("--mean",), read=_mean, example="mismatch=70")


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """People with a mean for each condition."""

    factors: Annotated[Sequence[str], Flag("COLUMN", names=("--factor",))] = ()
    """The list's columns that the report will cross. By default, its `condition`."""
    means: Annotated[Mapping[str, float], _MEAN] = field(default_factory=dict)
    """Conditions, each with its mean in percent, milliseconds or scale points. A factor's level
    serves as a name too, and so do several with commas between them, and `all`."""
    participant_sd: _SD = None
    """How much people differ in level. All SDs are in log odds for choices, log units for times
    and scale points for ratings, and have defaults that suit the measure."""
    item_sd: _SD = None
    """How much items differ in level."""
    participant_effect_sd: _SD = None
    """How much each effect differs between people."""
    item_effect_sd: _SD = None
    """How much each effect differs between items."""
    residual_sd: _SD = None
    """Of a single time or rating, beyond all that."""
    word: int = 0
    """In reading, the word that has these means: 0 is the critical one, and 1 or 2 come after."""
    pilot: "TableLike | None" = None
    """Data from which to estimate the means and SDs that are not given. They are read as in a
    report, with its exclusions."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Or people who keep to one reading."""

    hierarchical_share: Share = 0.9
    """The chance that a participant reads hierarchically, or takes the target."""
    lapse_rate: Share = 0.05
    """The chance of a guess on any trial."""
    other_reading: Annotated[str, Flag("NAME")] = "linear"
    """That of the others, in the phrase task: `linear`, or with several shapes also `by-shape` or
    `by-colour`."""


@dataclass(frozen=True, kw_only=True)
class Learning:
    """If the list has training rows."""

    criterion: Share = 0.8
    """The share of a block's answers that ends the training. With 0, everybody gets all blocks."""
    training_blocks: int = 5
    """The most blocks that anyone gets."""
    learning_rate: Share = 0.04
    """The part of a typical learner's remaining ignorance that each training trial removes."""
    non_learner_share: Share = 0.1
    """The chance that a participant never learns, and guesses to the end."""

    def __post_init__(self) -> None:
        check_share("the criterion", self.criterion)
        check_whole_number("the number of training blocks", self.training_blocks, 1, 100)
        check_share("the learning rate", self.learning_rate)
        check_share("the share of non-learners", self.non_learner_share)

    def in_words(self) -> str:
        """A sentence."""
        return (
            f"They learn at a rate of about {self.learning_rate:g} per trial, but for a share of "
            f"{self.non_learner_share:g} who never do."
        )


@dataclass(frozen=True, kw_only=True)
class Simulation(Exclusions, Rules, Assumptions):
    """The task and its files."""

    mode: Annotated[str | None, Flag("NAME", read=str.lower)] = None
    """`pointing` or `verification` for a phrase list, `choice`, or for a list of sentences
    `reading`, `maze` or `rating`. By default the pilot's, or else the first that suits the list."""
    columns: Columns = None
    recode: Recode = None
    select: Select = None
    seed: int = 0
    """The same seed gives the same answers."""

    def __post_init__(self) -> None:
        check_share("the share of hierarchical readers", self.hierarchical_share)
        check_share("the lapse rate", self.lapse_rate)
        check_whole_number("the word, counted from the critical one,", self.word, 0, 2)
        check_seed(self.seed)
        for name, sd in vars(self).items():
            is_number = isinstance(sd, int | float)
            if name.endswith("_sd") and sd is not None and not (is_number and 0 <= sd <= _MOST_SD):
                raise InputError(
                    f"--{name.replace('_', '-')} must be from 0 to {_MOST_SD}, not {sd!r}."
                )
        for name, mean in self.means.items():
            if not (isinstance(mean, int | float) and -inf < mean < inf):
                raise InputError(f"the mean of {name!r} must be a number, not {mean!r}.")
        for_a_pilot = [flag for flag in given_flags(self, Exclusions) if flag not in _OF_THE_TASK]
        for_a_pilot += [f"--{name}" for name in ("recode", "select") if getattr(self, name)]
        if for_a_pilot and self.pilot is None:
            raise InputError(f"{for_a_pilot[0]} is for a pilot. Add --pilot FILE, or drop it.")
        if self.assumed:
            self.refuse_rules(self.assumed[0])

    @property
    def assumed(self) -> list[str]:
        """The flags of the `Assumptions` that were given."""
        return given_flags(self, Assumptions)

    def refuse_rules(self, reason: str) -> None:
        """People with means keep to no one reading, and have no lapses."""
        if given := [flag for flag in given_flags(self, Rules) if flag != "--other-reading"]:
            raise InputError(
                f"{given[0]} is for people who keep to one reading, and does not go with {reason}. "
                "Drop it, and give each condition's mean, as in --mean mismatch=70."
            )

    @property
    def of_report(self) -> Options:
        """The options of the report that will analyse these people."""
        return among(vars(self), Options)


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """The studies to simulate."""

    participants: Sequence[int] = ()
    """How many are analysed. By default, a rising series up to 300."""
    item_counts: Sequence[int] = ()
    """Numbers of items, made like the list's. By default its own number and, unless `participants`
    are given, twice that."""
    power: Share = 0.8
    """The power that is wanted."""
    experiments: int | None = None
    """How many studies are simulated at each size: 1,000, or between groups 500."""
    quiet: Quiet = False

    def __post_init__(self) -> None:
        check_share("the power", self.power)
        if self.experiments is not None:
            check_whole_number("the number of experiments", self.experiments, 10, 100_000)
        for count in self.participants:
            check_whole_number("the number of participants", count, 2, MAX_PARTICIPANTS)
        for count in self.item_counts:
            check_whole_number("the number of items", count, 2, 10_000)
        if max(len(self.participants), 10) * max(len(self.item_counts), 1) > _MOST_SIZES:
            raise InputError(f"at most {_MOST_SIZES} sizes are simulated at once. Give fewer.")


@dataclass(frozen=True, kw_only=True)
class Comparisons:
    """Between groups who keep to one reading, in the phrase task."""

    against_share: Annotated[float | None, Flag("SHARE")] = None
    """Compare with an equally large group that has this hierarchical share. By default 0.5."""
    against: Annotated[PathLike[str] | str | None, Flag("DIR")] = None
    """Compare with the runs in a results folder."""
    condition: Annotated[str | None, Flag("NAME")] = None
    """Of that folder. By default, its first."""
    test: Test = Options.test

    def __post_init__(self) -> None:
        check_choice("test", self.test, TESTS)
        if self.against is not None and self.against_share is not None:
            raise InputError("--against and --against-share are two comparisons. Drop one.")
        if self.condition and self.against is None:
            raise InputError("--condition belongs to --against. Add that, or drop it.")


def given_flags(options: object, kind: type) -> list[str]:
    """Those of a dataclass's options that do not have their defaults."""
    flags = []
    for name, option in options_of(kind).items():
        value = getattr(options, name)
        if value is not None and (option.default is None or value != option.default):
            flags.append(option.spellings[0])
    return flags
