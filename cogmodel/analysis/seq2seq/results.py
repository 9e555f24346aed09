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

    def overview(self) -> "list[str | pd.DataFrame]":
        return describe(self)
