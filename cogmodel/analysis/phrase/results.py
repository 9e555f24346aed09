"""A folder of phrase runs, as `load_results` gives it."""

from typing import TYPE_CHECKING

from cogmodel.analysis.phrase.tables import PhraseTables
from cogmodel.analysis.phrase.text import describe

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class PhraseResults(PhraseTables):
    """Everything in a results folder. Scores are percentages; `print` gives the main tables."""

    def figure(self) -> "Figure":
        """A figure like the paper's Figure 3, with a panel for each study in the folder."""
        from cogmodel.analysis.phrase.figure import phrase_figure

        return phrase_figure(self)

    def curves_figure(self) -> "Figure":
        """Each reading's share in the course of training, for runs with `check_every`."""
        from cogmodel.analysis.phrase.curves import curves_figure

        return curves_figure(self)

    def figures(self) -> dict[str, "Figure"]:
        if self.curves.empty:
            return super().figures()
        return super().figures() | {"curves": self.curves_figure()}

    def overview(self) -> "list[str | pd.DataFrame]":
        return describe(self)
