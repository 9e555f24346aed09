"""A folder of phrase runs, as `load_results` gives it."""

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis.phrase.curves import curves_figure
from cogmodel.analysis.phrase.figure import phrase_figure
from cogmodel.analysis.phrase.tables import PhraseTables
from cogmodel.analysis.phrase.text import describe


class PhraseResults(PhraseTables):
    """Everything in a results folder. Scores are percentages; `print` gives the main tables."""

    def figure(self) -> Figure:
        """A figure like the paper's Figure 3, with a panel for each study in the folder."""
        return phrase_figure(self)

    def curves_figure(self) -> Figure:
        """Each reading's share in the course of training, for runs with `check_every`."""
        return curves_figure(self)

    def figures(self) -> dict[str, Figure]:
        return super().figures() | ({} if self.curves.empty else {"curves": self.curves_figure()})

    def overview(self) -> list[str | pd.DataFrame]:
        return describe(self)
