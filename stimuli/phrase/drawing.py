"""Trials as pictures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from stimuli.io.errors import check_choice
from stimuli.languages import ENGLISH, load_language
from stimuli.phrase.trials import ABSENT, PICTURE_LENGTH, READINGS, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Green is much lighter than red and blue, so the three stay apart in colour-vision deficiencies.
INK = {"blue": "#1f4fd8", "green": "#55cf55", "red": "#b81616"}
RADIUS = 0.38
"""Half an object's width, where neighbouring objects are 1 apart."""
TRIANGLE = ((-RADIUS, -0.87 * RADIUS), (RADIUS, -0.87 * RADIUS), (0.0, 0.87 * RADIUS))


def draw_trial(
    trial: Trial,
    path: Path | str,
    *,
    readings: bool = False,
    language: str = ENGLISH,
    ink: Mapping[str, str] = INK,
    text: str | None = None,
    font: Path | None = None,
) -> None:
    """Save a trial as a picture.

    Args:
        trial: One of those that `read_items` gives.
        path: A PNG, SVG or PDF file.
        readings: Whether to mark each reading's target.
        language: Of the phrase, `en` or `nl`.
        ink: The colour in which each of `blue`, `green` and `red` is drawn.
        text: What is shown in place of the phrase.
        font: A font file for the text.

    Example:
        >>> from stimuli.phrase import read_items
        >>> draw_trial(read_items()[30], "trial.svg", readings=True)
    """
    from matplotlib.figure import Figure

    check_choice("picture format", Path(path).suffix.lower(), (".png", ".svg", ".pdf"))
    figure = Figure(figsize=(6, 1.8 if readings else 1.4))
    plot_trial(
        trial,
        figure.add_axes((0, 0, 1, 1)),
        readings=readings,
        language=language,
        ink=ink,
        text=text,
        font=font,
    )
    figure.savefig(path, dpi=200)


def plot_trial(
    trial: Trial,
    axes: "Axes",
    *,
    readings: bool = False,
    font_size: int = 15,
    language: str = ENGLISH,
    ink: Mapping[str, str] = INK,
    text: str | None = None,
    font: Path | None = None,
) -> None:
    """Draw the phrase above its eight objects."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.patches import Circle, Polygon

    middle = (PICTURE_LENGTH + 1) / 2
    phrase = text or load_language(language).phrases[trial.phrase]
    lettering = FontProperties(fname=font, size=font_size)
    axes.text(middle, 0.85, phrase, ha="center", va="center", font=lettering, parse_math=False)
    for x, shown in enumerate(trial.picture, start=1):
        corners = [(x + dx, dy) for dx, dy in TRIANGLE]
        patch = Circle((x, 0), RADIUS) if shown.shape == "ball" else Polygon(corners)
        axes.add_patch(patch).set(facecolor=ink[shown.colour], linewidth=0)
    if readings:
        for x, names in reading_marks(trial).items():
            label = "\n".join(["▲", *names])
            axes.text(x, -0.42, label, ha="center", va="top", size=0.6 * font_size, linespacing=1)
    axes.set(xlim=(0.2, PICTURE_LENGTH + 0.8), ylim=(-1.2 if readings else -0.65, 1.3), aspect=1)
    axes.set_axis_off()


def reading_marks(trial: Trial) -> dict[int, list[str]]:
    """The readings that pick each object: all four if the picture has several shapes."""
    mixed = trial.has_mixed_shapes
    marks: dict[int, list[str]] = {}
    for reading, answer in trial.readings.items():
        if answer != ABSENT and (mixed or reading in READINGS):
            marks.setdefault(answer, []).append(reading.removeprefix("by_"))
    if not trial.readings_differ:
        return {position: ["all four" if mixed else "both"] for position in marks}
    return marks
