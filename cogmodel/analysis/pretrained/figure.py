"""The figure of pretrained models' answers."""

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import plotting


@plotting.styled
def pretrained_figure(summary: pd.DataFrame, min_accuracy: float) -> Figure:
    """A row per model, task and prompt. Answers are faded where the controls were failed."""
    figure = Figure(figsize=(plotting.PAGE, 1.1 + 0.2 * len(summary)), layout="constrained")
    controls, answers = figure.subplots(1, 2, sharey=True)
    rows = range(len(summary))
    controls.barh(rows, summary["control_accuracy"], 0.6, color=plotting.GREY)
    controls.axvline(100 * min_accuracy, color="black", ls=":", lw=1)
    plotting.row_axes(controls, 100, "Controls right (%)")

    start = 0 * summary["linear"]
    for reading, colour in plotting.READING_COLOURS.items():
        bars = answers.barh(rows, summary[reading], 0.6, start, color=colour)
        for bar, accuracy in zip(bars, summary["control_accuracy"], strict=True):
            bar.set_alpha(1 if accuracy >= 100 * min_accuracy else 0.3)
        answers.plot([], [], "s", color=colour, label=reading)
        start = start + summary[reading]
    plotting.row_axes(answers, 100, "Answers that tell rules apart (%)")
    plotting.name_rows(controls, summary[["model", "task", "prompt"]].agg(", ".join, axis=1), 60)
    figure.legend(loc="outside upper right", ncols=2)
    plotting.note(figure, "Faded: the model fails the controls (dotted line).")
    return figure
