"""An item of the sentence-choice task, and what an answer to it means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stimuli.io.cells import clean, folded
from stimuli.io.errors import InputError
from stimuli.lists import Version, cleaned
from stimuli.spelling import joined

TEXT_COLUMNS = ("context", "target", "rival")
"""The columns from which an item's identity follows."""
MAX_CHARACTERS = 10_000


@dataclass(frozen=True, order=True)
class Item(Version):
    """A context, which may be empty, and two continuations. Only these three tell items apart.

    The target is the grammatical, or hierarchical, choice.
    """

    context: str
    target: str
    rival: str
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    row: int | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, cells: Mapping[str, str], row: int | None = None) -> "Item":
        """The checked item of a table's row, which needs `target` and `rival`."""
        target, rival = clean(cells["target"]), clean(cells["rival"])
        others = cleaned(cells)
        context = others.get("context", "")
        for name, text in zip(TEXT_COLUMNS, (context, target, rival), strict=True):
            others.pop(name, None)
            if not text and name != "context":
                raise InputError(f"the {name} is empty. Give each item both of its choices.")
            if len(text) > MAX_CHARACTERS:
                raise InputError(
                    f"the {name} has over {MAX_CHARACTERS:,} characters. Look for a stray quote."
                )
        if target == rival:
            raise InputError(
                f"the target and the rival are both {target!r}. Change one, or remove the row."
            )
        return cls(context, target, rival, others, row)

    @property
    def after(self) -> str:
        """What follows the choice for a masked model. Empty if the list does not say."""
        return self.columns.get("after", "")

    @property
    def cells(self) -> dict[str, str]:
        """The three texts and all other columns."""
        return {"context": self.context, "target": self.target, "rival": self.rival, **self.columns}

    def continued(self, choice: str) -> str:
        """The context and a choice as one text.

        A space joins them, except before punctuation and in scripts without spaces, like Chinese.
        """
        return joined(self.context, choice)

    def is_target(self, response: str) -> bool:
        """Whether the chosen text is the target. One that is neither choice is an error.

        Letter case and the shape of quotes count only where the two choices differ in nothing else.
        """
        for spelling in (clean, folded):
            target, rival = spelling(self.target), spelling(self.rival)
            if target != rival and spelling(response) in (target, rival):
                return spelling(response) == target
        raise InputError(
            f"the response {response[:200]!r} is neither {self.target!r} nor {self.rival!r}. "
            "Write the text that was chosen, or leave the cell empty for a timeout."
        )
