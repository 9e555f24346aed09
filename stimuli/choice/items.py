"""An item of the sentence-choice task, and what an answer to it means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from stimuli.io.cells import clean, clean_optional, folded
from stimuli.io.errors import InputError
from stimuli.lists import Version, cleaned
from stimuli.spelling import joined

TEXT_COLUMNS = ("context", "target", "rival")
"""The columns from which an item's identity follows."""
FURTHER_RIVALS = ("rival_2", "rival_3")
"""The columns of a third and a fourth option."""
MAX_CHARACTERS = 10_000
_NUMBERED_RIVAL = re.compile(r"rival[ _-]?([2-9])", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Item(Version):
    """A context, which may be empty, and two continuations. Only these three tell items apart.

    The target is the grammatical, or hierarchical, choice. Up to two further rivals are among
    its `columns`.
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
        others = {_column(name): cell for name, cell in cleaned(cells).items()}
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
        item = cls(context, target, rival, others, row)
        if len(set(item.options)) < len(item.options):
            raise InputError("two of the options are the same. Change one, or empty its cell.")
        if max(map(len, item.options)) > MAX_CHARACTERS:
            raise InputError(
                f"a rival has over {MAX_CHARACTERS:,} characters. Look for a stray quote."
            )
        return item

    @property
    def options(self) -> tuple[str, ...]:
        """The target, and then each rival."""
        return self.target, self.rival, *_further_rivals(self.columns)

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

    def option(self, text: str) -> str:
        """The option that a text means, or nothing if it is none of them.

        Letter case and the shape of quotes count only where options differ in nothing else.
        """
        for spelling in (clean, folded):
            meant = [option for option in self.options if spelling(option) == spelling(text)]
            if len(meant) == 1:
                return meant[0]
        return ""

    def chosen(self, response: str) -> str:
        """The option that a response is. Any other text is an error."""
        if option := self.option(response):
            return option
        raise InputError(
            f"the response {response[:200]!r} is neither {' nor '.join(map(repr, self.options))}. "
            "Write the text that was chosen, or leave the cell empty for a timeout."
        )

    def taught(self, cell: str) -> str:
        """The option that a training row teaches, by its cell `taught`. By default the target."""
        if option := self.option(cell) or (not clean_optional(cell) and self.target):
            return option
        raise InputError(
            f"the taught answer {cell[:200]!r} is none of this row's options. Copy one of them "
            "into 'taught', or leave that empty to teach the target."
        )


def choices_of(cells: Mapping[str, str]) -> tuple[str, ...]:
    """The target, and then each rival, of a row that has been read."""
    return cells["target"], cells["rival"], *_further_rivals(cells)


def _further_rivals(cells: Mapping[str, str]) -> list[str]:
    return [cells[name] for name in FURTHER_RIVALS if cells.get(name)]


def _column(header: str) -> str:
    """``Rival 2`` and ``rival2`` are `rival_2`."""
    if not (numbered := _NUMBERED_RIVAL.fullmatch(header)):
        return header
    if (name := f"rival_{numbered[1]}") not in FURTHER_RIVALS:
        raise InputError(f"an item has at most four options. Remove or rename the column {header}.")
    return name
