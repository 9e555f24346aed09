"""Does a neural network read language hierarchically, as people do?"""

from pathlib import Path
from typing import TYPE_CHECKING

from stimuli.errors import InputError

if TYPE_CHECKING:
    from cogmodel.analysis.phrase_results import PhraseResults

__all__ = ["InputError", "load_results"]


def load_results(path: Path | str) -> "PhraseResults":
    """Open a results folder, without training anything."""
    from cogmodel.analysis.phrase_results import PhraseResults

    return PhraseResults(path)
