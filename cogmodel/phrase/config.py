"""The frozen settings of phrase simulations."""

from dataclasses import dataclass
from typing import Annotated, Any

from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number
from stimuli.io.options import Flag
from stimuli.languages.wording import ENGLISH, Wording
from stimuli.phrase.designs import DESIGNS
from stimuli.phrase.trials import Phrase
from stimuli.phrase.world import NOVEL_PHRASE

INPUTS = ("one-hot", "word2vec", "word2vec-reduced")
BASELINE = "baseline"
LSTM = "lstm"
MODELS = (LSTM, "structured", "flat")
_MOST_CHECKS = 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What all runs in a results folder share.

    The defaults are the paper's.
    """

    study: str = "generalization"
    design: Annotated[str, Flag(choices=DESIGNS)] = "paper"
    """Follow the `paper`, or the authors' `released` code."""
    seed: int = 0
    """With a condition and a run's number, it decides the run."""
    hidden_size: Annotated[int, Flag(names=("--hidden-size", "--hs"))] = 100
    """The LSTM's units."""
    updates: int = 5000
    """The length of each run's training."""
    triangles: bool = False
    """Mix balls and triangles."""
    novel_phrase: str = str(NOVEL_PHRASE)
    language: str = ENGLISH
    language_entries: dict[str, Any] | None = None
    """Those of its `Wording` that the runs need, so that a folder does not rest on a file."""

    def __post_init__(self) -> None:
        check_choice("design", self.design, DESIGNS)
        check_seed(self.seed)
        check_whole_number("the hidden size", self.hidden_size, 1, 2048)
        check_whole_number("the number of updates", self.updates, 1, 10**7)

    @property
    def novel(self) -> Phrase:
        """The phrase on which generalization is tested."""
        return Phrase.parse(self.novel_phrase)

    @property
    def wording(self) -> Wording:
        """The words that models read, and their order."""
        return Wording(**self.language_entries or {})

    def check_interval(self, check_every: int) -> None:
        """Refuse a number of updates between checks that these runs cannot have."""
        check_whole_number("the number of updates between checks", check_every, 1, 10**7)
        if check_every < (least := -(-self.updates // _MOST_CHECKS)):
            raise InputError(
                f"a run has at most {_MOST_CHECKS:,} checks. "
                f"Use --check-every {least} or more, or fewer --updates."
            )


@dataclass(frozen=True)
class LikeCondition:
    """A model whose runs each get one participant's training."""

    model: str

    @property
    def name(self) -> str:
        """The condition's folder, and its part in the seed of the weights."""
        return self.model


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One cell of a study.

    The input `baseline` is one-hot, with training labels that are drawn from `random_labels`.
    These are positions, and the one past the row is *absent*.
    """

    study: str
    training: str
    ambiguous_share: float | None = None
    train_size: int
    input: str
    random_labels: tuple[int, ...] = ()
    withhold_items: bool = False
    model: str = LSTM

    @property
    def name(self) -> str:
        """The condition's folder, and its part in the seed of the weights."""
        return self.without_model if self.model == LSTM else f"{self.without_model}-{self.model}"

    @property
    def without_model(self) -> str:
        """This part of the name seeds the trials, so all models learn from the same."""
        share = "" if self.ambiguous_share is None else f"-{float(self.ambiguous_share)}"
        return f"{self.training}{share}-{self.train_size}-{self.input}"
