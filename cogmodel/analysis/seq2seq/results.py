"""A folder of seq2seq runs, as `load_results` gives it."""

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis.seq2seq.figures import dose_figure, scores_figure, sweeps
from cogmodel.analysis.seq2seq.tables import Seq2SeqTables
from cogmodel.analysis.seq2seq.text import describe


class Seq2SeqResults(Seq2SeqTables):
    """Everything in a results folder. Scores are proportions; `print` gives the main table."""

    def figure(self) -> Figure:
        """Test and gen accuracy, with a dot per run."""
        return scores_figure(self)

    def figures(self) -> dict[str, Figure]:
        """The main figure and, where a model has several unambiguous shares, `dose`."""
        return super().figures() | ({"dose": dose_figure(self)} if sweeps(self) else {})

    def overview(self) -> list[str | pd.DataFrame]:
        return describe(self)
