"""A folder of seq2seq runs, as `load_results` gives it."""

from typing import TYPE_CHECKING

from cogmodel.analysis.seq2seq.tables import Seq2SeqTables
from cogmodel.analysis.seq2seq.text import describe

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Seq2SeqResults(Seq2SeqTables):
    """Everything in a results folder. Scores are proportions; `print` gives the main table."""

    def figure(self) -> "Figure":
        """Test and gen accuracy, with a dot per run."""
        from cogmodel.analysis.seq2seq.figures import scores_figure

        return scores_figure(self)

    def figures(self) -> "dict[str, Figure]":
        """The main figure and, where a model has several unambiguous shares, `dose`."""
        from cogmodel.analysis.seq2seq.dose import dose_figure, sweeps

        figures = super().figures()
        if models := sweeps(self):
            figures["dose"] = dose_figure(models)
        return figures

    def overview(self) -> "list[str | pd.DataFrame]":
        return describe(self)
